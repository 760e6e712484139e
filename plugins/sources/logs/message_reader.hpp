#pragma once

#include <cstddef>
#include <span>

#include "emend/call.hpp"

namespace emend::logs {

/// Reads `{name, arguments}`. It has no id.
ToolCall read_function(Json function, const Call& call);

/// Reads function definitions, each with or without its `{type, function}` wrapper.
const emend_json* read_definitions(Json list, const Call& call);

/// Reads one record's OpenAI-style messages in order, and brings older forms up to date. Copy it
/// to read two continuations of one prompt.
class MessageReader {
 public:
  explicit MessageReader(const Call& call) : call_(&call) {}

  Message* read(Json message);
  /// Text or content parts, and the name and weight that `message` gives them.
  Message* read_as(std::uint32_t role, Json content, Json message) const;

  /// Gives a reply calls that lack ids. The results that follow answer them in order.
  void set_calls(Message& reply, std::span<ToolCall> calls);
  /// Makes a message the result of the next call that has none.
  void answer_next_call(Message& result);
  [[nodiscard]] std::size_t open_calls() const { return open_.size(); }

 private:
  const Call* call_;
  std::span<const ToolCall> open_;
  std::size_t numbered_ = 0;
};

}  // namespace emend::logs
