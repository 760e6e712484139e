#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <string>
#include <utility>

namespace emend::host {

struct Place {
  const std::string* file = nullptr;
  std::uint64_t line = 0;
  std::uint64_t element = 0;  // In the file's top-level array, from 1; 0 if it has none.

  [[nodiscard]] std::string spelled() const { return *file + ":" + std::to_string(line); }
};

/// Holds the names that places point to.
class FileNames {
 public:
  const std::string* keep(std::string name) { return &names_.emplace_back(std::move(name)); }

 private:
  std::deque<std::string> names_;
};

/// What is wrong with one record.
struct Problem {
  Place place;
  std::string field;
  std::string message;
  std::uint64_t lines = 1;  // Of a record that is broken, and so may hold others.

  /// `field: message`
  [[nodiscard]] std::string what() const {
    std::string text = field.empty() ? message : field + ": " + message;
    if (place.element == 0) return text;
    // A whole array may be on one line.
    const std::size_t end = std::min(text.find('\n'), text.size());
    return text.substr(0, end) + " (record " + std::to_string(place.element) + " of the array)" +
           text.substr(end);
  }

  /// `file:line: field: message`
  [[nodiscard]] std::string spelled() const { return place.spelled() + ": " + what(); }
};

}  // namespace emend::host
