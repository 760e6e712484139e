// Writes OpenAI-style messages.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "emend/writer.hpp"

namespace emend::support {

using Messages = std::span<const Message* const>;

enum class Weight {
  kOmit,
  kOwn,        // The message's own, if it has one.
  kOwnOrZero,  // Likewise, but an assistant's without one gets 0.
};

struct MessageStyle {
  Weight weight = Weight::kOmit;
  bool reasoning = false;
};

void write_message(const Message& message, MessageStyle style, Writer out);

/// Writes a run of user messages as one, and a single message as `write_message` does.
void write_run(Messages run, MessageStyle style, Writer out);

void write_tool_calls(emend_tool_call_list calls, Writer out);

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

/// Writes a context as a JSON list, without weights or reasoning.
void write_prompt(MessageList context, bool alternate, Writer out);

/// Why the example is no chat that ends in an assistant's reply, or nothing.
std::string_view check_chat(const Example& example);

bool is_assistant_message(const Output& output);

}  // namespace emend::support
