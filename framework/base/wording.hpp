// Pieces of messages.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace emend::host {

std::string join(const std::vector<std::string>& words, std::string_view separator = ", ");

/// In quotes, with JSON's escapes, so that no control character reaches a terminal.
std::string quote(std::string_view utf8);

/// A further line that suggests the closest choice, or nothing if none is close.
std::string did_you_mean(std::string_view given, const std::vector<std::string>& choices);

/// Further, indented lines for the first of `total` things, and one that counts the rest.
std::string listing(const std::vector<std::string>& first, std::uint64_t total);

/// The last line that is not blank, cut to about `longest` bytes.
std::string last_line(std::string_view text, std::size_t longest);

/// With commas between the thousands.
std::string grouped(std::uint64_t number);

/// "1 turn", "1,200 turns".
std::string counted(std::uint64_t number, std::string_view noun);

}  // namespace emend::host
