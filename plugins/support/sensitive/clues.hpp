#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "support/sensitive/passage.hpp"

namespace emend::sensitive {

/// The few places in a text where a finding can be, from one vector scan. Escapes hide none of
/// them: a text without clues has no findings, however often it is unescaped.
class Clues {
 public:
  enum Type : std::uint8_t {
    kDigits,    // The start of such as "12", "1.2", "1 (" or "+1".
    kLongWord,  // The last of `kLongWordSize` bytes that are all `is_word_byte`.
    kMark       // "@", "_1", "-BE", the "swo" and "?wd" of passwords, or a full-width sign.
  };
  static constexpr std::size_t kLongWordSize = 16;
  static constexpr std::size_t kNone = std::string_view::npos;

  static constexpr bool is_word_byte(char c) {
    return is_letter(c) || (c >= '-' && c <= '9') || c == '+' || c == '_';
  }

  /// A bit for each of 64 bytes, by type.
  using Block = std::array<std::uint64_t, 3>;

  /// True if there are any.
  bool scan(std::string_view text);
  /// The first at or after `from`, or `kNone`.
  [[nodiscard]] std::size_t next(Type type, std::size_t from) const;

 private:
  std::vector<Block> blocks_;
  std::size_t used_ = 0;
};

}  // namespace emend::sensitive
