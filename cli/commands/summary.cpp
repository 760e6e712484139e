#include "framework/inspect/summary.hpp"

#include <algorithm>
#include <iostream>

#include "cli/console.hpp"
#include "cli/report.hpp"
#include "cli/table.hpp"
#include "framework/base/wording.hpp"

namespace emend::cli {
namespace {

namespace json = boost::json;

using host::grouped;
using host::SetSummary;

constexpr std::size_t kMostNamesShown = 15;

std::vector<std::uint32_t> sides_of(const host::Pipeline& pipeline) {
  if (!pipeline.split) return {EMEND_SPLIT_ALL};
  return {EMEND_SPLIT_TRAIN, EMEND_SPLIT_TEST, EMEND_SPLIT_HELDOUT};
}

json::object as_json(const host::Lengths& lengths) {
  const auto [min, median, p95, max] = lengths.quantiles();
  return {{"min", min}, {"median", median}, {"p95", p95}, {"max", max}};
}

json::object as_json(const SetSummary::CountsByName& counts) {
  return {counts.begin(), counts.end()};
}

void print_as_json(const host::Pipeline& pipeline, const host::Summary& summary) {
  json::object sets;
  for (std::size_t i = 0; i < summary.sets.size(); ++i) {
    if (!pipeline.has_set(i)) continue;
    const SetSummary& set = summary.sets[i];
    json::object splits;
    for (const std::uint32_t side : sides_of(pipeline))
      splits[kSplitNames.at(side)] = summary.examples[i].at(side);
    sets[kSetNames[i]] =
        json::object{{"examples", set.examples},           {"splits", splits},
                     {"tags", as_json(set.tags)},          {"models", as_json(set.models)},
                     {"inputLength", as_json(set.inputs)}, {"outputLength", as_json(set.outputs)}};
  }
  json::object all = to_json(summary);
  all["sets"] = sets;
  print_json(all);
}

/// One column for each set.
class SetTable {
 public:
  explicit SetTable(const host::Summary& summary) : summary_(&summary) {}

  template <class Cell>
  void add(const std::string& label, Cell cell) {
    std::vector cells{label};
    for (std::size_t i = 0; i < summary_->sets.size(); ++i) {
      if (i <= EMEND_SET_EVAL || summary_->sets[i].examples > 0)
        cells.push_back(cell(summary_->sets[i], i));
    }
    table_.add(cells);
  }

  void add_counts(const std::string& heading, SetSummary::CountsByName SetSummary::*member) {
    SetSummary::CountsByName totals;
    for (const SetSummary& set : summary_->sets) {
      for (const auto& [name, count] : set.*member) totals[name] += count;
    }
    std::vector<std::pair<std::string, std::uint64_t>> names(totals.begin(), totals.end());
    std::ranges::stable_sort(names, std::greater(), [](const auto& entry) { return entry.second; });
    if (!names.empty()) table_.add({heading});
    for (std::size_t i = 0; i < std::min(names.size(), kMostNamesShown); ++i) {
      const std::string& name = names[i].first;
      add("  " + name, [&](const SetSummary& set, std::size_t) {
        return grouped((set.*member).contains(name) ? (set.*member).at(name) : 0);
      });
    }
    if (names.size() > kMostNamesShown)
      table_.add({"  and " + grouped(names.size() - kMostNamesShown) + " more, in --json"});
  }

  void add_lengths(const std::string& heading, host::Lengths SetSummary::*member) {
    using Quantiles = host::Lengths::Quantiles;
    table_.add({heading});
    for (const auto& row :
         {std::pair("  shortest", &Quantiles::min), std::pair("  median", &Quantiles::median),
          std::pair("  95th percentile", &Quantiles::p95),
          std::pair("  longest", &Quantiles::max)}) {
      add(row.first, [&](const SetSummary& set, std::size_t) {
        return grouped((set.*member).quantiles().*row.second);
      });
    }
  }

  [[nodiscard]] std::string spelled() const { return table_.spelled(); }

 private:
  const host::Summary* summary_;
  Table table_{"lrrrrr"};
};

void print_as_table(const host::Pipeline& pipeline, const host::Summary& summary) {
  SetTable table(summary);
  table.add("", [](const SetSummary&, std::size_t i) { return std::string(kSetNames.at(i)); });
  table.add("examples", [](const SetSummary& set, std::size_t) { return grouped(set.examples); });
  for (const std::uint32_t side : sides_of(pipeline)) {
    if (side == EMEND_SPLIT_ALL) continue;
    table.add("  " + std::string(kSplitNames.at(side)), [&](const SetSummary&, std::size_t i) {
      return grouped(summary.examples.at(i).at(side));
    });
  }
  table.add_counts("by tag", &SetSummary::tags);
  table.add_counts("by model", &SetSummary::models);
  table.add_lengths("input, in characters", &SetSummary::inputs);
  table.add_lengths("expected output", &SetSummary::outputs);
  std::cout << describe_input(summary) << describe_feedback(summary) << "\n"
            << table.spelled() << describe_losses(summary);
}

int run(const Arguments& arguments) {
  const host::Pipeline pipeline = load_pipeline(arguments);
  const host::Summary summary = host::summarise(pipeline, WatchedRun(arguments));
  warn_of_input(summary);
  arguments.has("json") ? print_as_json(pipeline, summary) : print_as_table(pipeline, summary);
  return 0;
}

}  // namespace

Command summary_command() {
  return {"summary",
          "[PIPELINE]",
          "Count the examples by set, split, tag and model, and give their lengths.",
          "It writes nothing.\n\n"
          "Examples:\n"
          "  emend summary pipeline.json\n"
          "  emend summary --from sessions:chats.jsonl\n",
          {kFromOption, kSetOption, kThreadsOption, kJsonOption},
          run};
}

}  // namespace emend::cli
