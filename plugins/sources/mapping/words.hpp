// Comparing what people type.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

namespace emend::mapping {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }

/// Without the white space, and the no-break spaces, at either end.
constexpr std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  for (std::size_t before = 0; !text.empty() && text.size() != before;) {
    before = text.size();
    text.remove_prefix(text.starts_with(kNoBreakSpace) ? 2 : is_space(text.front()) ? 1 : 0);
    if (text.empty()) break;
    text.remove_suffix(text.ends_with(kNoBreakSpace) ? 2 : is_space(text.back()) ? 1 : 0);
  }
  return text;
}

/// Equal but for ASCII letter case, spaces, underscores and hyphens.
constexpr bool same_name(std::string_view a, std::string_view b) {
  const auto next = [](std::string_view& rest) {
    while (!rest.empty()) {
      const char c = rest.front();
      const bool is_no_break = rest.starts_with("\xC2\xA0");
      rest.remove_prefix(is_no_break ? 2 : 1);
      if (!is_no_break && c != ' ' && c != '_' && c != '-') return 256 + lower(c);
    }
    return 0;
  };
  for (;;) {
    const int letter = next(a);
    if (letter != next(b)) return false;
    if (letter == 0) return true;
  }
}

/// Takes off all up to the first separator, and that.
constexpr std::string_view take_until(std::string_view& rest, std::string_view separators) {
  const std::string_view taken = rest.substr(0, rest.find_first_of(separators));
  rest.remove_prefix(std::min(taken.size() + 1, rest.size()));
  return taken;
}

/// `names` has a space between each and the next.
constexpr bool is_among(std::string_view name, std::string_view names) {
  while (!names.empty()) {
    if (same_name(name, take_until(names, " "))) return true;
  }
  return false;
}

inline std::optional<double> to_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return {};
  return value;
}

inline std::string in_quotes(std::string_view name) { return '"' + std::string(name) + '"'; }

/// Appends bytes as a JSON string. Unlike `Call::text`, it takes no memory from the host, which
/// would last for all of a `read`. The host checks the UTF-8 when it parses the record.
void append_string(std::string_view bytes, std::string& json);

}  // namespace emend::mapping
