#include "framework/base/wording.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstddef>
#include <numeric>
#include <utility>

#include "emend/escapes.hpp"

namespace emend::host {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto fold = [](char c) { return std::tolower(static_cast<unsigned char>(c)); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (fold(letter) == fold(b[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string join(const std::vector<std::string>& words, std::string_view separator) {
  std::string joined;
  for (const std::string& word : words) (joined += &word == words.data() ? "" : separator) += word;
  return joined;
}

std::string quote(std::string_view utf8) {
  std::string quoted(utf8.size() * kLongestSpelling + 2, '"');
  char* end = quoted.data() + 1;
  for (const char byte : utf8) {
    const auto code = static_cast<unsigned char>(byte);
    if (code < 0x80 && needs_escape(code)) {
      end = put_spelled(code, end);
    } else {
      *end++ = byte;
    }
  }
  quoted.resize(static_cast<std::size_t>(end - quoted.data()) + 1);
  return quoted;
}

std::string did_you_mean(std::string_view given, const std::vector<std::string>& choices) {
  const std::size_t limit = std::max<std::size_t>(2, given.size() / 3);
  const std::string* best = nullptr;
  std::size_t best_distance = limit + 1;
  for (const std::string& choice : choices) {
    const bool contains = given.size() >= 3 && choice.find(given) != std::string::npos;
    const std::size_t distance =
        std::min(edit_distance(given, choice), contains ? limit : limit + 1);
    if (distance >= best_distance) continue;
    best = &choice;
    best_distance = distance;
  }
  return best != nullptr ? "\n  did you mean " + quote(*best) + "?" : "";
}

std::string listing(const std::vector<std::string>& first, std::uint64_t total) {
  return "\n  " + join(first, "\n  ") +
         (total > first.size() ? "\n  and " + grouped(total - first.size()) + " more" : "");
}

std::string last_line(std::string_view text, std::size_t longest) {
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  text.remove_prefix(text.find_last_of("\r\n") + 1);
  if (text.size() <= longest) return std::string(text);
  while (longest > 0 && (text[longest] & 0xC0) == 0x80) --longest;
  return std::string(text.substr(0, longest)) + "...";
}

std::string grouped(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return grouped(number) + " " + std::string(noun) + (number == 1 ? "" : "s");
}

}  // namespace emend::host
