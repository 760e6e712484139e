#include "emend/format.hpp"
#include "support/write_example.hpp"

namespace emend {
namespace {

struct EvaluationJsonl : JsonLinesFormat {
  static constexpr About kAbout{
      .name = "evaluation_jsonl",
      .summary = "Whole examples, as the examples source reads them back."};
  static constexpr std::uint32_t kFlags = EMEND_FORMAT_OWN_PROVENANCE;
  static constexpr std::uint32_t kDefaultSet = EMEND_SET_EVAL;

  static void encode(const Example& example, Writer& row, const Call&) {
    support::write_example_members(example, row);
  }
};

}  // namespace
}  // namespace emend

EMEND_PLUGINS(emend::EvaluationJsonl)
