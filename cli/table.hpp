#pragma once

#include <string>
#include <utility>
#include <vector>

namespace emend::cli {

/// Indented columns of plain text.
class Table {
 public:
  /// A letter for each column: `l` to align it left, `r` to align it right.
  explicit Table(std::string alignments) : alignments_(std::move(alignments)) {}

  void add(std::vector<std::string> cells);
  [[nodiscard]] std::string spelled() const;

 private:
  std::string alignments_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace emend::cli
