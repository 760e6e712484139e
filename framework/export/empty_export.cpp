#include "framework/export/empty_export.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "framework/base/wording.hpp"

namespace emend::host {
namespace {

constexpr std::array<std::string_view, 3> kWhatASetNeeds{
    R"(it needs replies that people corrected or rated positive; the feedback policy's "include" can select others)",
    "it needs replies that people changed, or that lost to a sibling",
    R"(it needs corrected replies; the feedback policy's "positive" and "negative" add rated ones)"};

std::string commonest(const Counts& counts) {
  const auto top =
      std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second.amount; });
  return top->first + " (" + grouped(top->second.amount) + ")";
}

}  // namespace

std::string explain_empty(const ExportStep& step, const ExportResult& result,
                          const Report& report) {
  if (result.refused > 0)
    return "the format refused every example, such as " + result.first_refusals.front();
  if (report.turns == 0 && report.ready_made == 0) {
    return "the sources hold no turns or examples; check their paths";
  }
  const auto in_set = [&report](std::uint32_t set) {
    return std::accumulate(report.examples.at(set).begin(), report.examples.at(set).end(),
                           std::uint64_t{0});
  };
  const std::string set(kSetNames.at(step.set));
  if (const std::uint64_t elsewhere = in_set(step.set) + in_set(EMEND_SET_READY_MADE);
      elsewhere > 0) {
    return "none of the " + counted(elsewhere, "example") + " for the " + set + " set is on the " +
           std::string(kSplitNames.at(step.split)) +
           " side; change the split's shares or seed, or the export's \"split\"";
  }
  std::string why = "the " + set + " set is empty";
  if (!report.left_out.empty())
    why += "; the commonest reason to leave a turn out was " + commonest(report.left_out);
  if (!report.dropped.empty())
    why += "; policies dropped examples, most as " + commonest(report.dropped);
  if (step.set == EMEND_SET_CONVERSATION && report.left_out.contains("not_included"))
    return why + "\n  check the expression in \"include\"";
  return why + "\n  " + std::string(kWhatASetNeeds.at(step.set));
}

}  // namespace emend::host
