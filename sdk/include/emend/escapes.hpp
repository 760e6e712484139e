// The one spelling of text that `emend_text` describes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "emend/types.hpp"

namespace emend {

inline constexpr std::string_view kEscapeLetters = "n\"\\trbf/";
inline constexpr std::string_view kEscapedCharacters = "\n\"\\\t\r\b\f/";
inline constexpr std::size_t kLongestSpelling = 6;

/// Writes a character's UTF-8, and returns the end.
inline char* put_utf8(char32_t character, char* out) {
  if (character < 0x80) {
    *out++ = static_cast<char>(character);
    return out;
  }
  const int more = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  *out++ = static_cast<char>((0xFF80U >> more) | (character >> (6 * more)));
  for (int shift = 6 * (more - 1); shift >= 0; shift -= 6) {
    *out++ = static_cast<char>(0x80 | ((character >> shift) & 0x3F));
  }
  return out;
}

constexpr bool needs_escape(char32_t character) {
  return character < 0x20 || character == '"' || character == '\\' || character == 0x85 ||
         character == 0x2028 || character == 0x2029;
}

/// Writes a character as `emend_text` spells it, and returns the end.
inline char* put_spelled(char32_t character, char* out) {
  if (!needs_escape(character)) return put_utf8(character, out);
  *out++ = '\\';
  const std::size_t letter = character < 0x80
                                 ? kEscapedCharacters.find(static_cast<char>(character))
                                 : std::string_view::npos;
  if (letter != std::string_view::npos) {
    *out++ = kEscapeLetters[letter];
    return out;
  }
  *out++ = 'u';
  for (int shift = 12; shift >= 0; shift -= 4) {
    *out++ = "0123456789abcdef"[(character >> shift) & 0xF];
  }
  return out;
}

/// Takes the first character off valid, non-empty UTF-8.
inline char32_t take_utf8(std::string_view& rest) {
  const auto lead = static_cast<unsigned char>(rest[0]);
  const std::size_t more = lead < 0x80 ? 0 : lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
  char32_t character = more == 0 ? lead : lead & (0x3FU >> more);
  for (std::size_t i = 1; i <= more; ++i) {
    character = (character << 6) | (static_cast<unsigned char>(rest[i]) & 0x3FU);
  }
  rest.remove_prefix(more + 1);
  return character;
}

/// Takes the first character off the non-empty bytes of a `Text`.
inline char32_t take_character(std::string_view& rest) {
  if (rest[0] != '\\') return take_utf8(rest);
  if (rest[1] != 'u') {
    const char character = kEscapedCharacters[kEscapeLetters.find(rest[1])];
    rest.remove_prefix(2);
    return static_cast<char32_t>(character);
  }
  char32_t character = 0;
  for (const char digit : rest.substr(2, 4)) {
    character = character * 16 + static_cast<char32_t>(digit <= '9' ? digit - '0' : digit - 87);
  }
  rest.remove_prefix(kLongestSpelling);
  return character;
}

/// Writes a text's UTF-8, which is never longer than the text, and returns the end.
inline char* put_decoded(Text text, char* out) {
  for (std::string_view rest = escaped(text);;) {
    const std::size_t plain = std::min(rest.find('\\'), rest.size());
    out = std::copy_n(rest.data(), plain, out);
    rest.remove_prefix(plain);
    if (rest.empty()) return out;
    out = put_utf8(take_character(rest), out);
  }
}

/// Counts Unicode code points.
inline std::size_t count_characters(Text text) {
  std::string_view rest = escaped(text);
  std::size_t count = 0;
  for (const char byte : rest) count += static_cast<signed char>(byte) >= -0x40 ? 1 : 0;
  for (std::size_t at = 0; (at = rest.find('\\')) != std::string_view::npos;) {
    const std::size_t length = rest[at + 1] == 'u' ? kLongestSpelling : 2;
    count -= length - 1;
    rest.remove_prefix(at + length);
  }
  return count;
}

}  // namespace emend
