#include "emend/format.hpp"
#include "support/example_shape.hpp"
#include "support/write_messages.hpp"

namespace emend {
namespace {

constexpr support::MessageStyle kWhole{support::Weight::kOwn, true};

void write_text(std::string_view key, Text text, Writer& row) {
  if (present(text)) row.raw(",").string(verbatim(key)).raw(":").string(text);
}

void write_json(std::string_view key, const emend_json* value, Writer& row) {
  if (value != nullptr) row.raw(",").string(verbatim(key)).raw(":").json(value);
}

void write_input(const Input& input, Writer& row) {
  row.raw(R"(,"input":{"type":)").string(verbatim(kInputTypeNames.at(input.type)));
  if (input.type == EMEND_INPUT_CHAT) {
    const auto write = [&row](const Message* message) {
      support::write_message(*message, kWhole, row);
    };
    row.raw(R"(,"messages":[)").joined(input.messages, write).raw("]");
    write_json("tools", input.tools, row);
  }
  write_text(support::kInputKeys.at(input.type).text, input.text, row);
  write_text(support::kInputKeys.at(input.type).supplement, input.supplement, row);
  write_json("value", input.value, row);
  row.raw("}");
}

void write_output(std::string_view key, const Output& output, Writer& row) {
  if (!present(output)) return;
  row.raw(",").string(verbatim(key)).raw(R"(:{"type":)");
  if (output.message != nullptr) {
    support::write_message(*output.message, kWhole, row.raw(R"("chat_message","message":)"));
  } else if (output.value != nullptr) {
    row.raw(R"("json","value":)").json(output.value);
  } else {
    row.raw(R"("text","text":)").string(output.text);
  }
  row.raw("}");
}

struct EvaluationJsonl : JsonLinesFormat {
  static constexpr About kAbout{
      .name = "evaluation_jsonl",
      .summary = "Whole examples, as the examples source reads them back."};
  static constexpr std::uint32_t kFlags = EMEND_FORMAT_OWN_PROVENANCE;
  static constexpr std::uint32_t kDefaultSet = EMEND_SET_EVAL;

  static void encode(const Example& example, Writer& row, const Call&) {
    row.raw(R"("id":)").string(example.id);
    write_input(example.input, row);
    write_output("expectedOutput", example.expected, row);
    write_output("rejectedOutput", example.rejected, row);
    write_json("rubric", example.rubric, row);
    write_json("source", example.source, row);
    write_json("tags", example.tags, row);
    write_json("metadata", example.metadata, row);
  }
};

}  // namespace
}  // namespace emend

EMEND_PLUGINS(emend::EvaluationJsonl)
