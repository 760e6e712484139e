// Vector searches. Each gives `end` if it finds nothing, and needs `kPadding` after `end`.
#pragma once

#include <span>

namespace emend::host {

using Search = const char* (*)(const char* from, const char* end);

/// The first place in JSON that may be spelled otherwise than `emend_text` is: an escape other
/// than the most common ones, or a raw U+0085, U+2028 or U+2029.
const char* find_unusual(const char* from, const char* end);

/// Each version of `find_unusual` that this processor can run, the fastest first.
std::span<const Search> unusual_searches();

/// The first quote, backslash or control character.
const char* find_string_stop(const char* from, const char* end);

/// The first byte that may start a character which `emend_text` escapes.
const char* find_escapable(const char* from, const char* end);

}  // namespace emend::host
