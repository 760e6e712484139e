// Lenient looks at JSON whose shape each application decides.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "emend/call.hpp"
#include "emend/writer.hpp"

namespace emend::traces {

using Names = std::initializer_list<std::string_view>;

/// The member under the first of these keys that has one.
inline Json first_of(Json object, Names keys) {
  for (const std::string_view key : keys) {
    if (const Json member = object[key]) return member;
  }
  return {};
}

inline Json either(Json preferred, Json other) { return preferred ? preferred : other; }

/// Absent unless the value is a number, or text that is not empty.
inline Text word(Json value) {
  return (value.is_string() || value.is_number()) && value.id().size > 0 ? value.id() : Text{};
}

/// Whether the value is one of these lower-case words, in any letter case.
inline bool is_any(Json value, Names words) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; };
  return std::ranges::any_of(words, [&](std::string_view wanted) {
    return std::ranges::equal(escaped(word(value)), wanted, {}, lower);
  });
}

/// False for null, and for empty text, lists and objects.
inline bool has_content(Json value) { return value.size() > 0 || present(word(value)); }

inline Json first_element(Json list) {
  return list.is_array() && list.size() > 0 ? *list.begin() : Json();
}

/// The list or object that is written inside a string, even twice over. Else the value itself.
Json decoded(Json value, const Call& call);

/// Text as it is, and any other value as JSON text.
inline Text as_text(Json value, const Call& call) {
  if (value.is_string()) return value.text();
  Buffer json;
  json.writer().json(value);
  return call.text(json.bytes());
}

}  // namespace emend::traces
