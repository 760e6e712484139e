#include "support/content_id.hpp"

#include <xxhash.h>

#include "emend/writer.hpp"

namespace emend::support {

ContentId& ContentId::add(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data(), bytes.size(), low_);
  low_ = hash.low64;
  high_ ^= hash.high64;
  return *this;
}

ContentId& ContentId::add(const Message& message) {
  add(kRoleNames.at(message.role)).add(message.text);
  if (message.parts != nullptr) {
    Buffer parts;
    parts.writer().json(message.parts);
    add(parts.bytes());
  }
  for (const ToolCall& call : message.tool_calls) add(call.name).add(call.arguments);
  return *this;
}

Text ContentId::text(const Call& call) const {
  const auto digits = call.make_array<char>(24);
  for (std::size_t i = 0; i < digits.size(); ++i)
    digits[i] = "0123456789abcdef"[((i < 16 ? low_ : high_) >> (4 * (i % 16))) & 0xF];
  return {digits.data(), digits.size()};
}

}  // namespace emend::support
