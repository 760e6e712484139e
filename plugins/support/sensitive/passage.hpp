// Plain text to search, and the ASCII classes that all matchers use.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace emend::sensitive {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_letter(char c) { return is_upper(c) || is_lower(c); }
constexpr bool is_alnum(char c) { return is_letter(c) || is_digit(c); }
constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
constexpr char to_lower(char c) { return is_upper(c) ? static_cast<char>(c + 'a' - 'A') : c; }
constexpr bool is_hex(char c) { return is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'f'); }
constexpr bool is_base64(char c) { return is_alnum(c) || c == '+' || c == '/' || c == '='; }
constexpr bool is_capital_or_digit(char c) { return is_upper(c) || is_digit(c); }
constexpr bool is_one_of(char c, std::string_view set) {
  return std::ranges::find(set, c) != set.end();
}

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = to_lower(c);
  return lower;
}

/// `list` has a space before and after each word.
inline bool is_listed(std::string_view word, std::string_view list) {
  return list.find(" " + lower_case(word) + " ") != std::string_view::npos;
}

struct Passage {
  std::string_view text;
  std::string_view label;  // The JSON key that it is the value of, if any.

  /// NUL outside the text, also for a position that has wrapped round below 0.
  char operator[](std::size_t at) const { return at < text.size() ? text[at] : '\0'; }

  [[nodiscard]] std::string_view between(std::size_t begin, std::size_t end) const {
    return text.substr(begin, end - begin);
  }
  [[nodiscard]] bool has_at(std::size_t at, std::string_view wanted) const {
    return at <= text.size() && text.substr(at).starts_with(wanted);
  }
  [[nodiscard]] bool has_before(std::size_t at, std::string_view wanted) const {
    return text.substr(0, at).ends_with(wanted);
  }
  /// As in a URL: the "%20" in "to%20ann".
  [[nodiscard]] bool has_percent_code_before(std::size_t at) const {
    return (*this)[at - 3] == '%' && is_hex((*this)[at - 2]) && is_hex((*this)[at - 1]);
  }
  [[nodiscard]] bool starts_word(std::size_t at) const {
    return !is_alnum((*this)[at - 1]) || has_percent_code_before(at);
  }

  template <class Test>
  [[nodiscard]] std::size_t skip(std::size_t at, Test test,
                                 std::size_t most = std::string_view::npos) const {
    for (; most > 0 && at < text.size() && test(text[at]); --most) ++at;
    return at;
  }
  template <class Test>
  [[nodiscard]] std::size_t skip_back(std::size_t at, Test test,
                                      std::size_t most = std::string_view::npos) const {
    for (; most > 0 && at > 0 && test(text[at - 1]); --most) --at;
    return at;
  }
};

}  // namespace emend::sensitive
