#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace emend::sensitive {

/// A text in a plainer spelling, with the way back to positions in the original. Both functions
/// give the original itself if nothing changes, and otherwise a view that lasts until the next.
class Reading {
 public:
  /// The inside of a valid JSON string, without its escapes.
  std::string_view unescape(std::string_view original);
  /// Any text as a person reads it. Escapes of any depth, as in code, Markdown or broken JSON, and
  /// full-width forms and unusual spaces and dashes, become what they stand for.
  std::string_view simplify(std::string_view original);

  /// Never inside an escape or a character, if `at` is not.
  [[nodiscard]] std::size_t original_position(std::size_t at) const;

 private:
  struct Shift {
    std::size_t read;
    std::size_t original;
  };

  template <class Find, class Take>
  std::string_view respell(std::string_view original, Find find, Take take);

  std::string text_;
  std::vector<Shift> shifts_;  // One after each change.
};

}  // namespace emend::sensitive
