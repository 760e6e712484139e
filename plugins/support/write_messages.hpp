// Writes OpenAI-style messages.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "emend/call.hpp"
#include "emend/writer.hpp"

namespace emend::support {

using Messages = std::span<const Message* const>;

enum class Weight {
  kOmit,
  kOwn,  // The message's own, if it has one. The others are for when it has none.
  kAssistantZero,
  kZero,
  kOne,
};

struct MessageStyle {
  Weight weight = Weight::kOmit;
  bool reasoning = false;
  const Call* parse_arguments = nullptr;  // If set, arguments that are a JSON object stay one.
};

void write_message(const Message& message, MessageStyle style, Writer out);

/// Writes a run of user messages as one, and a single message as `write_message` does.
void write_run(Messages run, MessageStyle style, Writer out);

void write_tool_calls(emend_tool_call_list calls, MessageStyle style, Writer out);

/// Writes `,"tools":[...]`, or nothing if there are none.
void write_tools_member(const Input& input, Writer out);

/// Calls `write` with each message, or with `alternate` with each run of adjacent user messages.
/// `separator` is written between the calls.
template <class Write>
void for_each_run(MessageList list, bool alternate, std::string_view separator, Writer out,
                  Write write) {
  const Messages messages(list.data, list.size);
  const auto is_user = [messages](std::size_t i) { return messages[i]->role == EMEND_ROLE_USER; };
  for (std::size_t first = 0, end = 0; first < messages.size(); first = end) {
    for (end = first + 1; alternate && end < messages.size() && is_user(first) && is_user(end);)
      ++end;
    if (first > 0) out.raw(separator);
    write(messages.subspan(first, end - first));
  }
}

/// Writes a context as a JSON list, without its reasoning.
void write_prompt(MessageList context, bool alternate, MessageStyle style, Writer out);

}  // namespace emend::support
