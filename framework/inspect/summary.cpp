#include "framework/inspect/summary.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "emend/length.hpp"

namespace emend::host {
namespace {

using Sets = decltype(Summary::sets);

void count_name(Json name, SetSummary::CountsByName& counts) {
  if (name.is_string()) ++counts[name.string()];
}

class SummaryLane : public Lane {
 public:
  explicit SummaryLane(Sets& sets) : sets_(&sets) {}

  void prepare(Batch& batch, const std::function<void()>&) override {
    lengths_.clear();
    inputs_.clear();
    for (const Example* example : batch.examples)
      lengths_.emplace_back(inputs_.of(example->input), length_of(example->expected));
  }

  void commit(Batch& batch) override {
    for (std::size_t i = 0; i < batch.examples.size(); ++i) {
      const Example& example = *batch.examples[i];
      SetSummary& set = sets_->at(example.set);
      ++set.examples;
      set.inputs.add(lengths_[i].first);
      if (present(example.expected)) set.outputs.add(lengths_[i].second);
      for (const Json tag : Json(example.tags)) count_name(tag, set.tags);
      const Json model = Json(example.metadata)["model"];
      count_name(model.is_object() ? model["modelId"] : model, set.models);
    }
  }

 private:
  Sets* sets_;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> lengths_;
  InputLengths inputs_;
};

struct Summariser : Consumer {
  void start() override { sets = {}; }
  std::unique_ptr<Lane> open_lane() override { return std::make_unique<SummaryLane>(sets); }

  Sets sets;
};

}  // namespace

Lengths::Quantiles Lengths::quantiles() const {
  if (counts_.empty()) return {};
  std::vector<std::pair<std::uint64_t, std::uint64_t>> ranks(counts_.begin(), counts_.end());
  std::ranges::sort(ranks);
  std::uint64_t total = 0;
  for (auto& [length, rank] : ranks) rank = total += rank;
  const auto at_percent = [&](std::uint64_t percent) {
    return std::ranges::partition_point(
               ranks, [&](const auto& entry) { return entry.second * 100 < total * percent; })
        ->first;
  };
  return {ranks.front().first, at_percent(50), at_percent(95), ranks.back().first};
}

Summary summarise(const Pipeline& pipeline, const RunOptions& options) {
  Summariser summariser;
  Report report = run_pipeline(pipeline, summariser, options);
  return {std::move(report), std::move(summariser.sets)};
}

}  // namespace emend::host
