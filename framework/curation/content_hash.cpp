#include "framework/curation/content_hash.hpp"

#include <span>

namespace emend::host {

ContentHash& ContentHash::add(std::string_view bytes) {
  const Hash128 next = hash_bytes(bytes, hash_.low);
  hash_ = {next.low, next.high ^ hash_.high};
  return *this;
}

ContentHash& ContentHash::add(Json json) {
  for (const emend_json& node :
       std::span(json.node(), json.node() != nullptr ? json.node()->span : 0)) {
    hash_.low += std::uint64_t{node.span} << 8 | node.kind;
    add(&node == json.node() ? "" : Json(&node).key());
    if (Json(&node).is_string() || Json(&node).is_number()) add(escaped(Json(&node).id()));
  }
  return *this;
}

ContentHash& ContentHash::add(const Message& message) {
  hash_.low += message.role;
  add(escaped(message.text)).add(message.parts);
  if (present(message.name)) add(escaped(message.name));
  for (const ToolCall& call : message.tool_calls)
    add(escaped(call.name)).add(escaped(call.arguments));
  return *this;
}

ContentHash& ContentHash::add(MessageList messages) {
  for (const Message* message : messages) add(*message);
  return *this;
}

ContentHash& ContentHash::add(const Input& input) {
  hash_.low += input.type;
  return add(input.messages)
      .add(escaped(input.text))
      .add(escaped(input.supplement))
      .add(input.value)
      .add(input.tools);
}

ContentHash& ContentHash::add(const Output& output) {
  if (output.message != nullptr) add(*output.message);
  return add(present(output) ? "some" : "none").add(escaped(output.text)).add(output.value);
}

std::string hash_question(const Input& input) {
  Input question = input;
  question.tools = nullptr;
  if (input.type == EMEND_INPUT_PROMPT) question.supplement = {};
  while (question.messages.size > 1 && is_instruction(*question.messages.data[0]))
    question.messages = {question.messages.data + 1, question.messages.size - 1};
  return ContentHash().add(question).value().spelled().substr(0, 16);
}

}  // namespace emend::host
