#include "emend/format.hpp"
#include "support/format_options.hpp"
#include "support/write_messages.hpp"

namespace emend {
namespace {

using support::Weight;

class OpenaiChatSft : public JsonLinesFormat {
 public:
  static constexpr About kAbout{
      .name = "openai_chat_sft",
      .summary = "Chat rows for supervised tuning: {messages, tools?}, ending with the target.",
      .options = R"({"properties": {
        "weights": {"type": "boolean", "default": true,
          "description": "Put weight 0 on the assistant messages before the target, so that they are not learned."},
        "learnSteps": {"type": "boolean", "default": false,
          "description": "Also teach the tool calls of a turn whose original reply is the target."},
      )" EMEND_ALTERNATE_OPTION "," EMEND_REASONING_OPTION "}}"};

  explicit OpenaiChatSft(const Setup& setup)
      : weights_(setup.options["weights"].boolean()),
        learn_steps_(setup.options["learnSteps"].boolean()),
        alternate_(setup.options["alternate"].boolean()),
        reasoning_(setup.options["reasoning"].boolean()) {}

  static std::string_view check(const Example& example, const Call&) {
    return support::check_chat(example);
  }

  void encode(const Example& example, Writer& row, const Call&) const {
    const Input& input = example.input;
    const auto* first_step = end(input.messages) - (learn_steps_ ? input.approved_steps : 0);
    row.raw(R"("messages":[)");
    support::for_each_run(input.messages, alternate_, ",", row, [&](support::Messages run) {
      const bool taught = run.data() >= first_step && run.front()->tool_calls.size > 0;
      support::write_run(run, {weight(taught)}, row);
    });
    if (input.messages.size > 0) row.raw(",");
    support::write_message(*example.expected.message, {weight(true), reasoning_}, row);
    support::write_tools_member(input, row.raw("]"));
  }

 private:
  [[nodiscard]] Weight weight(bool taught) const {
    if (!weights_) return Weight::kOmit;
    return taught ? Weight::kOwn : Weight::kOwnOrZero;
  }

  bool weights_;
  bool learn_steps_;
  bool alternate_;
  bool reasoning_;
};

}  // namespace
}  // namespace emend

EMEND_PLUGINS(emend::OpenaiChatSft)
