#pragma once

#include <cstdint>
#include <string>

#include "emend/json.hpp"
#include "framework/base/hash.hpp"

namespace emend::host {

/// Hashes what parts of an example say. Reasoning, weights and the ids of tool calls are left out.
class ContentHash {
 public:
  ContentHash& add(std::string_view bytes);
  ContentHash& add(Json json);
  ContentHash& add(const Message& message);
  ContentHash& add(MessageList messages);
  ContentHash& add(const Input& input);
  ContentHash& add(const Output& output);

  [[nodiscard]] Hash128 value() const { return hash_; }

 private:
  Hash128 hash_;
};

/// 16 hexadecimal digits for an input, whatever its system prompt and tools.
std::string hash_question(const Input& input);

}  // namespace emend::host
