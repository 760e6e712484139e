#pragma once

#include <cstddef>
#include <string_view>

namespace emend::host {

inline constexpr std::size_t kLargestRecord = std::size_t{256} << 20;
inline constexpr std::string_view kTooLarge = "the record is larger than the limit of 256 MiB";

inline constexpr int kDeepestRecord = 256;
inline constexpr std::string_view kTooDeep =
    "the record is nested deeper than the limit of 256 levels";

/// Vector code reads, but never depends on, this many bytes after its input.
inline constexpr std::size_t kPadding = 128;

constexpr bool is_json_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

}  // namespace emend::host
