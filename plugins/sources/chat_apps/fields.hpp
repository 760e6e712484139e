// Fields that chat applications write loosely.
#pragma once

#include <string_view>

#include "emend/json.hpp"

namespace emend::chat_apps {

inline bool is_true(Json value) { return value.kind() == EMEND_JSON_TRUE; }
inline bool is_false(Json value) { return value.kind() == EMEND_JSON_FALSE; }

/// With its escapes. Empty for anything but text.
inline std::string_view word(Json value) { return value.is_string() ? escaped(value.text()) : ""; }

/// Absent for anything but text that is not empty.
inline Text filled(Json value) { return word(value).empty() ? Text{} : value.text(); }

inline Text either(Text first, Text second) { return present(first) ? first : second; }

}  // namespace emend::chat_apps
