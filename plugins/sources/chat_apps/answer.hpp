#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "emend/call.hpp"

namespace emend::chat_apps {

/// What an application stores as one assistant message.
struct Answer {
  MessageList steps{};
  const Message* reply = nullptr;
};

/// Leaves out empty pieces. A single piece is not copied.
Text join(std::span<const Text> pieces, std::string_view separator, const Call& call);

Text trimmed(Text text);

/// Sorts the pieces of an answer, in order, into steps and the reply that follows the last of them.
class AnswerBuilder {
 public:
  /// `separator` goes between texts that follow each other.
  AnswerBuilder(std::string_view separator, const Call& call)
      : separator_(separator), call_(&call) {}

  void add_text(Text text);
  void add_reasoning(Text text);
  void add_call(const ToolCall& tool_call);
  void add_result(Text call_id, Text result);

  [[nodiscard]] Answer finish();

 private:
  const Message* take_message();

  std::string_view separator_;
  const Call* call_;
  std::vector<Text> texts_;
  std::vector<Text> reasoning_;
  std::vector<ToolCall> calls_;
  std::vector<const Message*> steps_;
};

}  // namespace emend::chat_apps
