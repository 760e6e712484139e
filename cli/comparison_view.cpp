#include "cli/comparison_view.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <set>

#include "cli/table.hpp"
#include "framework/base/wording.hpp"

namespace emend::cli {
namespace {

constexpr std::size_t kMostListed = 10;

std::string score(double value) { return fmt::format("{:.3f}", value); }

void add_row(Table& table, const std::string& label, const host::Difference& difference) {
  const bool any = difference.pairs > 0;
  table.add({label, any ? score(difference.a) : "", any ? score(difference.b) : "",
             any ? host::spell(difference) : "no pairs", host::grouped(difference.pairs),
             host::grouped(difference.sessions), host::grouped(difference.dropped)});
}

std::string describe_worse(const std::vector<host::Change>& worse) {
  if (worse.empty()) return "\nNo case got worse.\n";
  Table table("lll");
  std::set<std::string_view> cases;
  for (const host::Change& change : worse) {
    if (cases.insert(change.id).second && cases.size() <= kMostListed)
      table.add({change.id, change.grader, score(change.a) + " to " + score(change.b)});
  }
  return "\n" + host::counted(cases.size(), "case") + " got worse" +
         (cases.size() > kMostListed ? ", these most" : "") + ":\n" + table.spelled();
}

}  // namespace

std::string describe(const host::Comparison& comparison, bool with_details) {
  Table table("lrrrrrr");
  table.add({"", "A", "B", "B less A (95% interval)", "pairs", "sessions", "dropped"});
  for (const host::GraderComparison& grader : comparison.graders)
    add_row(table, grader.name, grader.overall);
  for (const host::GraderComparison& grader : comparison.graders) {
    if (!with_details || grader.by_tag.empty()) continue;
    table.add({});
    table.add({grader.name + " by tag"});
    std::vector<std::pair<std::string, host::Difference>> tags(grader.by_tag.begin(),
                                                               grader.by_tag.end());
    std::ranges::stable_sort(tags, std::greater(),
                             [](const auto& tag) { return tag.second.pairs; });
    const std::size_t shown = std::min(tags.size(), kMostListed);
    for (std::size_t i = 0; i < shown; ++i) add_row(table, "  " + tags[i].first, tags[i].second);
    if (tags.size() > shown)
      table.add({"  and " + host::counted(tags.size() - shown, "rarer tag")});
  }
  return fmt::format("A is {} ({}), and B is {} ({}), on {}.\n\n{}{}\n{}\n",
                     host::quote(comparison.a.target()), comparison.a.id(),
                     host::quote(comparison.b.target()), comparison.b.id(),
                     host::counted(comparison.cases, "case"), table.spelled(),
                     with_details ? describe_worse(comparison.worse) : "", comparison.sentence());
}

}  // namespace emend::cli
