#include "framework/inspect/summary.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "emend/escapes.hpp"
#include "emend/writer.hpp"

namespace emend::host {
namespace {

using Sets = decltype(Summary::sets);

std::uint64_t length_of(const emend_json* value) {
  Buffer json;
  if (value != nullptr) json.writer().json(value);
  return count_characters(verbatim(json.bytes()));
}

std::uint64_t length_of(const Message& message) {
  std::uint64_t length = count_characters(message.text);
  for (const Json part : Json(message.parts))
    length += part["text"].is_string() ? count_characters(part["text"].text()) : 0;
  for (const ToolCall& call : message.tool_calls)
    length += count_characters(call.name) + count_characters(call.arguments);
  return length;
}

void count_name(Json name, SetSummary::CountsByName& counts) {
  if (name.is_string()) ++counts[name.string()];
}

class SummaryLane : public Lane {
 public:
  explicit SummaryLane(Sets& sets) : sets_(&sets) {}

  void prepare(Batch& batch, const std::function<void()>&) override {
    lengths_.clear();
    known_.clear();
    for (const Example* example : batch.examples)
      lengths_.emplace_back(measure(example->input), measure(example->expected));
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
  std::uint64_t measure(const Input& input) {
    std::uint64_t length =
        count_characters(input.text) + count_characters(input.supplement) + length_of(input.value);
    // Neighbouring examples mostly share their history, and with it its messages.
    known_.resize(std::max(known_.size(), input.messages.size));
    auto known = known_.begin();
    for (const Message* message : input.messages) {
      if (known->first != message) *known = {message, length_of(*message)};
      length += (known++)->second;
    }
    return length;
  }

  static std::uint64_t measure(const Output& output) {
    return output.message != nullptr ? length_of(*output.message)
                                     : count_characters(output.text) + length_of(output.value);
  }

  Sets* sets_;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> lengths_;
  std::vector<std::pair<const Message*, std::uint64_t>> known_;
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
