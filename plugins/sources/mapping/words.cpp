#include "sources/mapping/words.hpp"

#include <array>

#include "emend/escapes.hpp"

namespace emend::mapping {

void append_string(std::string_view bytes, std::string& json) {
  const auto is_special = [](unsigned char c) { return c < 0x20 || c == '"' || c == '\\'; };
  json += '"';
  for (const char* plain = bytes.begin();;) {
    const char* special = std::find_if(plain, bytes.end(), is_special);
    json.append(plain, special);
    if (special == bytes.end()) break;
    std::array<char, kLongestSpelling> spelling{};
    json.append(spelling.data(), put_spelled(static_cast<char32_t>(*special), spelling.data()));
    plain = special + 1;
  }
  json += '"';
}

}  // namespace emend::mapping
