#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "emend/call.hpp"

namespace emend::traces {

/// Thrown for a model call that cannot become a turn.
struct LeftOut {
  const Reason* why;
};

/// An EMEND_ROLE_*, if this is a message of a known shape.
std::optional<std::uint32_t> role_of(Json message);

/// Reads messages as OpenAI, Anthropic, Gemini, Bedrock, LangChain, OpenInference and OpenTelemetry
/// write them. Use one reader for one model call, as it numbers the tool calls that have no ids.
class MessageReader {
 public:
  explicit MessageReader(const Call& call) : call_(call) {}

  /// `assumed` is the role of a message that names none.
  void add_message(Json message, std::optional<std::uint32_t> assumed = {});
  /// Text, a part, or a list of parts.
  void add_content(std::uint32_t role, Json content);
  void add_tools(Json definitions);

  /// What was added since the last time. One message may have become several.
  std::vector<const Message*> take_messages();
  /// Each has `name`, and its schema under one of several keys.
  [[nodiscard]] const std::vector<Json>& tools() const { return tools_; }

 private:
  void begin(std::uint32_t role);
  void flush();
  void add_parts(Json content);
  void add_part(Json part);
  void add_attachment(Json part);
  void add_text(Text text);
  void add_call(Json entry);
  void add_calls(Json message);
  void add_result(Json id, Json name, Json result);

  Call call_;
  std::vector<const Message*> messages_;
  std::vector<Json> tools_;
  std::deque<ToolCall> unanswered_;  // Only those whose ids were made up.
  std::size_t numbered_ = 0;

  // The message being read.
  std::uint32_t role_ = EMEND_ROLE_USER;
  std::vector<std::pair<Text, Json>> pieces_;  // A text, or else an OpenAI-style part.
  std::vector<Text> reasoning_;
  std::vector<ToolCall> calls_;
};

}  // namespace emend::traces
