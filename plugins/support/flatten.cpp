#include "support/flatten.hpp"

#include <algorithm>

#include "support/replies.hpp"
#include "support/write_messages.hpp"

namespace emend::support {
namespace {

constexpr std::string_view kBlankLine = R"(\n\n)";

void flatten_json(Json value, Writer out) {
  Buffer json;
  json.writer().json(value);
  out.nested(json.bytes());
}

void flatten_message(const Message& message, Writer out) {
  flatten_content(message, out);
  if (message.tool_calls.size == 0) return;
  if (message.text.size > 0 || Json(message.parts).size() > 0) out.raw(kBlankLine);
  Buffer json;
  write_tool_calls(message.tool_calls, {}, json.writer());
  out.nested(json.bytes());
}

void flatten_chat(MessageList messages, bool alternate, Writer out) {
  for_each_run(messages, alternate, kBlankLine, out, [&](Messages run) {
    const std::uint32_t role = run.front()->role;
    if (run.size() < messages.size || role != EMEND_ROLE_USER)
      out.raw(kRoleNames.at(role)).raw(": ");
    out.joined(
        run, [out](const Message* message) { flatten_message(*message, out); }, kBlankLine);
  });
}

void flatten_pair(Text first, Text second, Writer out) {
  out.raw(escaped(first))
      .raw(first.size > 0 && second.size > 0 ? kBlankLine : "")
      .raw(escaped(second));
}

}  // namespace

bool is_all_text(const Message& message) {
  for (const Json part : Json(message.parts)) {
    if (!present(text_of_part(part))) return false;
  }
  return true;
}

std::string_view check_flattening(const Example& example) {
  if (!present(example.expected)) return "expectedOutput is required";
  if (!std::ranges::all_of(example.input.messages,
                           [](const Message* m) { return is_all_text(*m); })) {
    return "input has a part that is not text, and cannot be flattened";
  }
  if (example.expected.message != nullptr && !is_all_text(*example.expected.message)) {
    return "expectedOutput has a part that is not text, and cannot be flattened";
  }
  return {};
}

void flatten_content(const Message& message, Writer out) {
  out.raw(escaped(message.text));
  out.joined(
      Json(message.parts), [&out](Json part) { out.raw(escaped(text_of_part(part))); }, kBlankLine);
}

void flatten(const Input& input, bool alternate, Writer out) {
  switch (input.type) {
    case EMEND_INPUT_CHAT: return flatten_chat(input.messages, alternate, out);
    case EMEND_INPUT_PROMPT: return flatten_pair(input.supplement, input.text, out);
    case EMEND_INPUT_JSON: return flatten_json(input.value, out);
    default: return flatten_pair(input.text, input.supplement, out);
  }
}

void flatten(const Output& output, Writer out) {
  if (output.message != nullptr) return flatten_message(*output.message, out);
  if (output.value != nullptr) return flatten_json(output.value, out);
  out.raw(escaped(output.text));
}

}  // namespace emend::support
