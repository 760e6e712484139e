#include "emend/format.hpp"
#include "support/format_options.hpp"
#include "support/replies.hpp"
#include "support/write_messages.hpp"

namespace emend {
namespace {

class PreferenceChatDpo : public JsonLinesFormat {
 public:
  static constexpr About kAbout{
      .name = "preference_chat_dpo",
      .summary = "Preference pairs: {prompt, chosen, rejected, tools?}, three message lists.",
      .options = R"({"properties": {)" EMEND_ALTERNATE_OPTION "," EMEND_REASONING_OPTION "}}"};
  static constexpr std::uint32_t kDefaultSet = EMEND_SET_PREFERENCE;

  explicit PreferenceChatDpo(const Setup& setup)
      : alternate_(setup.options["alternate"].boolean()),
        style_{.reasoning = setup.options["reasoning"].boolean()} {}

  static std::string_view check(const Example& example, const Call& call) {
    if (const std::string_view refusal = support::check_chat(example); !refusal.empty())
      return refusal;
    if (!support::is_assistant_message(example.rejected))
      return "rejectedOutput must be an assistant chat_message";
    if (support::are_the_same(*example.expected.message, *example.rejected.message, call)) {
      return "chosen and rejected must differ";
    }
    return {};
  }

  void encode(const Example& example, Writer& row, const Call&) const {
    support::write_prompt(example.input.messages, alternate_, row.raw(R"("prompt":)"));
    support::write_message(*example.expected.message, style_, row.raw(R"(,"chosen":[)"));
    support::write_message(*example.rejected.message, style_, row.raw(R"(],"rejected":[)"));
    support::write_tools_member(example.input, row.raw("]"));
  }

 private:
  bool alternate_;
  support::MessageStyle style_;
};

}  // namespace
}  // namespace emend

EMEND_PLUGINS(emend::PreferenceChatDpo)
