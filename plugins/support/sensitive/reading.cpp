#include "support/sensitive/reading.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>

#include "emend/escapes.hpp"
#include "support/sensitive/passage.hpp"

namespace emend::sensitive {
namespace {

constexpr char32_t kUnchanged = 0xFFFFFFFF;

/// Takes "uXXXX" off, if that is how `rest` starts.
char32_t take_code_unit(std::string_view& rest) {
  std::uint32_t unit = 0;
  if (rest.size() < 5 || rest[0] != 'u' ||
      std::from_chars(&rest[1], &rest[1] + 4, unit, 16).ptr != &rest[1] + 4)
    return kUnchanged;
  rest.remove_prefix(5);
  return unit;
}

/// Takes off what follows a backslash, if JSON has such an escape.
char32_t take_escaped(std::string_view& rest) {
  if (rest.empty()) return kUnchanged;
  if (const std::size_t letter = kEscapeLetters.find(rest[0]); letter != std::string_view::npos) {
    rest.remove_prefix(1);
    return static_cast<char32_t>(kEscapedCharacters[letter]);
  }
  const char32_t high = take_code_unit(rest);
  if (high < 0xD800 || high > 0xDFFF) return high;
  std::string_view after = rest.substr(rest.starts_with('\\') ? 1 : rest.size());
  const char32_t low = take_code_unit(after);
  if (high > 0xDBFF || low < 0xDC00 || low > 0xDFFF) return 0xFFFD;
  rest = after;
  return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}

char32_t ascii_form(char32_t c) {
  if (c == 0xA0 || (c >= 0x2000 && c <= 0x200A) || c == 0x202F || c == 0x3000) return ' ';
  if ((c >= 0x2010 && c <= 0x2013) || c == 0x2212) return '-';
  return c >= 0xFF01 && c <= 0xFF5E ? c - 0xFF01 + '!' : kUnchanged;
}

char32_t take_simplified(std::string_view& rest) {
  if (rest[0] != '\\') return ascii_form(take_utf8(rest));
  rest.remove_prefix(std::min(rest.find_first_not_of('\\'), rest.size()));
  if (rest.empty() || is_one_of(rest[0], "bf")) return kUnchanged;
  if (is_one_of(rest[0], "_.-+@()")) return take_utf8(rest);
  const char32_t character = take_escaped(rest);
  return ascii_form(character) != kUnchanged ? ascii_form(character) : character;
}

std::size_t find_unusual(std::string_view text) {
  const auto is_unusual = [](unsigned char c) {
    return static_cast<unsigned char>(static_cast<int>(c == '\\') | static_cast<int>(c == 0xC2) |
                                      static_cast<int>((c | 1) == 0xE3) |
                                      static_cast<int>(c == 0xEF));
  };
  constexpr std::size_t kStride = 32;  // Compilers test so many at once.
  std::size_t at = 0;
  for (; at + kStride <= text.size(); at += kStride) {
    unsigned char any = 0;
    for (std::size_t i = 0; i < kStride; ++i)
      any |= is_unusual(static_cast<unsigned char>(text[at + i]));
    if (any != 0) break;
  }
  for (; at < text.size(); ++at) {
    if (is_unusual(static_cast<unsigned char>(text[at])) != 0) return at;
  }
  return std::string_view::npos;
}

}  // namespace

template <class Find, class Take>
std::string_view Reading::respell(std::string_view original, Find find, Take take) {
  text_.clear();
  shifts_.clear();
  std::size_t copied = 0;
  std::string_view rest = original;
  for (std::size_t at = 0; (at = find(rest)) != std::string_view::npos;) {
    rest.remove_prefix(at);
    const std::size_t begin = original.size() - rest.size();
    const char32_t character = take(rest);
    if (character == kUnchanged) continue;
    std::array<char, 4> bytes{};
    text_.append(original.substr(copied, begin - copied));
    text_.append(bytes.data(), put_utf8(character, bytes.data()));
    copied = original.size() - rest.size();
    shifts_.push_back({text_.size(), copied});
  }
  return shifts_.empty() ? original : text_.append(original.substr(copied));
}

std::string_view Reading::unescape(std::string_view original) {
  return respell(
      original, [](std::string_view rest) { return rest.find('\\'); },
      [](std::string_view& rest) { return take_escaped(rest = rest.substr(1)); });
}

std::string_view Reading::simplify(std::string_view original) {
  return respell(original, find_unusual, take_simplified);
}

std::size_t Reading::original_position(std::size_t at) const {
  const auto after = std::ranges::upper_bound(shifts_, at, {}, &Shift::read);
  return after == shifts_.begin() ? at : after[-1].original + at - after[-1].read;
}

}  // namespace emend::sensitive
