// Reads OpenAI-style messages. All of it throws `BadValue` for another shape.
#pragma once

#include <cstdint>
#include <string>

#include "emend/call.hpp"

namespace emend::support {

/// A message of this role from text or content parts. Null if the value is absent.
const Message* read_content(Json content, std::uint32_t role, const Call& call);

/// An assistant message from text or `{content, tool_calls, reasoning}`. Null if absent.
const Message* read_reply(Json reply, const Call& call);

/// A message that names its role.
const Message* read_message(Json message, const Call& call);

/// A list of what `read` makes of each element.
template <class Read>
MessageList read_each(Json list, const Call& call, Read read) {
  const auto messages = call.make_array<const Message*>(list.list().size());
  auto next = messages.begin();
  for (const Json element : list) *next++ = read(element);
  return {messages.data(), messages.size()};
}

MessageList read_messages(Json list, const Call& call);

/// For a reply that one of these turned down.
std::string describe_unreadable(const BadValue& error);

/// Function definitions. Only their `parameters` keep the input's key order, which models see.
const emend_json* read_tools(Json list, const Call& call);

}  // namespace emend::support
