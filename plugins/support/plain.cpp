#include "support/plain.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "emend/writer.hpp"
#include "support/flatten.hpp"

namespace emend::support {
namespace {

bool is_whole(Json number) {
  return escaped(number.id()).find_first_of(".eE") == std::string_view::npos;
}

std::map<std::string_view, Json> members_of(Json object) {
  std::map<std::string_view, Json> members;
  for (const Json member : object) members[member.key()] = member;
  return members;
}

}  // namespace

MessageList as_messages(const Input& input, const Call& call) {
  if (input.type == EMEND_INPUT_CHAT) return input.messages;
  const auto messages = call.make_array<const Message*>(2);
  if (input.type == EMEND_INPUT_PROMPT && input.supplement.size > 0) {
    messages[0] = call.message(EMEND_ROLE_SYSTEM, input.supplement);
    messages[1] = call.message(EMEND_ROLE_USER, input.text);
    return {messages.data(), 2};
  }
  Buffer text;
  flatten(input, false, text.writer());
  messages[0] = call.message(EMEND_ROLE_USER, call.keep(text.bytes()));
  return {messages.data(), 1};
}

const Message& as_reply(const Output& output, const Call& call) {
  if (output.message != nullptr) return *output.message;
  Buffer text;
  flatten(output, text.writer());
  return *call.message(EMEND_ROLE_ASSISTANT, call.keep(text.bytes()));
}

const Message* with_plain_text(const Message& message, const Call& call) {
  if (message.parts == nullptr) return &message;
  Buffer text;
  flatten_content(message, text.writer());
  Message* plain = call.make(message);
  plain->text = call.keep(text.bytes());
  plain->parts = nullptr;
  return plain;
}

std::string_view content_of(const Message& message, const Call& call) {
  return call.decode(with_plain_text(message, call)->text);
}

std::string_view words_of(const Message& message, const Call& call) {
  if (message.tool_calls.size == 0) return content_of(message, call);
  Buffer words;
  Writer out = words.writer().raw(content_of(message, call));
  for (const ToolCall& each : message.tool_calls)
    out.raw(words.size > 0 ? "\n" : "")
        .decoded(each.name)
        .raw("(")
        .decoded(each.arguments)
        .raw(")");
  return view(call.keep_bytes(words.bytes()));
}

bool are_equivalent(Json a, Json b) {
  if (a.kind() != b.kind()) return false;
  if (a.is_string() || (a.is_number() && is_whole(a) && is_whole(b))) return a.id() == b.id();
  if (a.is_number())
    return std::strtold(to_string(a.id()).c_str(), nullptr) ==
           std::strtold(to_string(b.id()).c_str(), nullptr);
  if (a.is_object()) {
    return std::ranges::equal(members_of(a), members_of(b), [](const auto& x, const auto& y) {
      return x.first == y.first && are_equivalent(x.second, y.second);
    });
  }
  if (a.size() != b.size()) return false;
  for (auto x = a.begin(), y = b.begin(); x != a.end(); ++x, ++y) {
    if (!are_equivalent(*x, *y)) return false;
  }
  return true;
}

}  // namespace emend::support
