#include "support/write_messages.hpp"

#include <algorithm>
#include <utility>

namespace emend::support {
namespace {

void write_member(std::string_view opening, Text text, Writer out) {
  if (present(text)) out.raw(opening).string(text);
}

void write_as_parts(Messages run, Writer out) {
  std::string_view separator;
  out.raw("[");
  for (const Message* message : run) {
    for (const Json part : Json(message->parts)) out.raw(std::exchange(separator, ",")).json(part);
    if (!present(message->text)) continue;
    out.raw(std::exchange(separator, ","))
        .raw(R"({"type":"text","text":)")
        .string(message->text)
        .raw("}");
  }
  out.raw("]");
}

}  // namespace

void write_tool_calls(emend_tool_call_list calls, Writer out) {
  const auto write_call = [&out](const ToolCall& call) {
    out.raw("{");
    if (present(call.id)) out.raw(R"("id":)").string(call.id).raw(",");
    out.raw(R"("type":"function","function":{"name":)").string(call.name);
    out.raw(R"(,"arguments":)").string(call.arguments).raw("}}");
  };
  out.raw("[").joined(calls, write_call).raw("]");
}

void write_message(const Message& message, MessageStyle style, Writer out) {
  out.raw(R"({"role":")").raw(kRoleNames.at(message.role)).raw("\"");
  write_member(R"(,"name":)", message.name, out);
  write_member(R"(,"tool_call_id":)", message.tool_call_id, out);
  if (style.reasoning) write_member(R"(,"reasoning":)", message.reasoning, out);
  if (Json(message.parts).size() > 0) {
    out.raw(R"(,"content":)").json(message.parts);
  } else if (message.text.size > 0 || message.tool_calls.size == 0) {
    out.raw(R"(,"content":)").string(message.text);
  }
  if (message.tool_calls.size > 0)
    write_tool_calls(message.tool_calls, out.raw(R"(,"tool_calls":)"));
  if (style.weight != Weight::kOmit && message.weight != nullptr) {
    out.raw(R"(,"weight":)").json(message.weight);
  } else if (style.weight == Weight::kOwnOrZero && message.role == EMEND_ROLE_ASSISTANT) {
    out.raw(R"(,"weight":0)");
  }
  out.raw("}");
}

void write_run(Messages run, MessageStyle style, Writer out) {
  if (run.size() == 1) return write_message(*run.front(), style, out);
  out.raw(R"({"role":"user","content":)");
  if (std::ranges::any_of(run, [](const Message* message) { return message->parts != nullptr; })) {
    write_as_parts(run, out);
  } else {
    const auto write_text = [&out](const Message* message) { out.raw(escaped(message->text)); };
    out.raw("\"").joined(run, write_text, R"(\n\n)").raw("\"");
  }
  out.raw("}");
}

void write_prompt(MessageList context, bool alternate, Writer out) {
  for_each_run(context, alternate, ",", out.raw("["),
               [out](Messages run) { write_run(run, {}, out); });
  out.raw("]");
}

void write_tools_member(const Input& input, Writer out) {
  if (Json(input.tools).size() > 0) out.raw(R"(,"tools":)").json(input.tools);
}

bool is_assistant_message(const Output& output) {
  return output.message != nullptr && output.message->role == EMEND_ROLE_ASSISTANT;
}

std::string_view check_chat(const Example& example) {
  if (example.input.type != EMEND_INPUT_CHAT) return "input must be chat";
  if (!is_assistant_message(example.expected))
    return "expectedOutput must be an assistant chat_message";
  return {};
}

}  // namespace emend::support
