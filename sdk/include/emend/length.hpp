// Lengths in Unicode code points: of text, of tool calls' names and arguments, and of compact JSON.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "emend/escapes.hpp"
#include "emend/writer.hpp"

namespace emend {

inline std::size_t length_of(const emend_json* value) {
  Buffer json;
  if (value != nullptr) json.writer().json(value);
  return count_characters(verbatim(json.bytes()));
}

inline std::size_t length_of(const Message& message) {
  std::size_t length = count_characters(message.text);
  for (const Json part : Json(message.parts))
    length += part["text"].is_string() ? count_characters(part["text"].text()) : 0;
  for (const ToolCall& call : message.tool_calls)
    length += count_characters(call.name) + count_characters(call.arguments);
  return length;
}

inline std::size_t length_of(const Output& output) {
  return output.message != nullptr ? length_of(*output.message)
                                   : count_characters(output.text) + length_of(output.value);
}

/// Measures inputs. Neighbouring examples mostly share their history, which it counts only once.
class InputLengths {
 public:
  std::size_t of(const Input& input) {
    std::size_t length =
        count_characters(input.text) + count_characters(input.supplement) + length_of(input.value);
    known_.resize(std::max(known_.size(), input.messages.size));
    auto known = known_.begin();
    for (const Message* message : input.messages) {
      if (known->first != message) *known = {message, length_of(*message)};
      length += (known++)->second;
    }
    return length;
  }

  /// Call it before each batch, as it knows messages by their addresses.
  void clear() { known_.clear(); }

 private:
  std::vector<std::pair<const Message*, std::size_t>> known_;
};

}  // namespace emend
