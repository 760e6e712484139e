#include "framework/inspect/explain.hpp"

#include <algorithm>
#include <map>

#include "framework/base/wording.hpp"
#include "framework/curation/example_maker.hpp"
#include "framework/export/encoder.hpp"

namespace emend::host {
namespace {

Ruling ruling(const Reason* reason, const std::string& policy, std::string_view detail = {}) {
  if (reason == nullptr) return {policy, {}, {}};
  const std::string description = reason->description != nullptr ? reason->description : "";
  return {policy, reason->code,
          detail.empty() ? description : description + ": " + std::string(detail)};
}

/// Picks out the examples of one turn, or one ready-made example.
struct Subject {
  const Turn* turn;
  Text id;

  bool operator()(const Example* example) const {
    return example->turn == turn && (turn != nullptr || example->id == id);
  }
};

class ExplainLane : public Lane {
 public:
  ExplainLane(const Pipeline& pipeline, std::string_view id, std::vector<Explanation>& found)
      : pipeline_(&pipeline), id_(id), found_(&found) {}

  void commit(Batch& batch) override {
    refusals_.clear();
    const Call call = batch.call.services();
    const std::string_view wanted = escaped(call.text(id_));
    const emend_decision* decisions = batch.decisions.data();
    for (const Item& item : batch.items) {
      if (item.session == nullptr) {
        if (escaped(item.id()) == wanted) explain_example(item, batch);
        continue;
      }
      const bool may_match = wanted.find(escaped(item.id())) != std::string_view::npos;
      for (const Turn& turn : item.session->turns) {
        const emend_decision& decision = *decisions++;
        if (may_match && (escaped(item.id()) == wanted ||
                          escaped(example_id(*item.session, turn, call)) == wanted)) {
          explain_turn(item, turn, decision, batch);
        }
      }
    }
  }

 private:
  void explain_example(const Item& item, Batch& batch) {
    const Subject subject{nullptr, item.id()};
    const auto kept = std::ranges::find_if(batch.examples, subject);
    const Example* example =
        kept != batch.examples.end()
            ? *kept
            : std::ranges::find_if(batch.drops, subject, &Intervention::example)->example;
    const SetOutcome offered{
        EMEND_SET_READY_MADE, true, {{}, "ready_made", "offered to every export"}};
    conclude({to_string(item.id()),
              batch.place_of(item.record).spelled(),
              example->split,
              {},
              {offered},
              {}},
             subject, batch);
  }

  void explain_turn(const Item& item, const Turn& turn, const emend_decision& decision,
                    Batch& batch) {
    const Call call = batch.call.services();
    const Subject subject{&turn, example_id(*item.session, turn, call)};
    const std::string sorter =
        turn.status == EMEND_TURN_COMPLETED ? pipeline_->sorter.plugin->name : "";
    Explanation explanation{to_string(subject.id), batch.place_of(item.record).spelled(),
                            EMEND_SPLIT_ALL};
    if (pipeline_->split)
      explanation.split = Splitter(*pipeline_->split).side_of(*item.session, call);
    if (decision.left_out != nullptr) explanation.left_out = ruling(decision.left_out, sorter);
    for (std::uint32_t set = 0; set < std::size(decision.sets); ++set) {
      if (!pipeline_->has_set(set)) continue;
      const emend_selection& selection = decision.sets[set];
      explanation.sets.push_back(
          {set, selection.expected != nullptr || selection.rejected != nullptr,
           ruling(selection.reason != nullptr ? selection.reason : decision.left_out, sorter)});
    }
    conclude(std::move(explanation), subject, batch);
  }

  void conclude(Explanation explanation, const Subject& subject, Batch& batch) {
    const bool any_kept = std::ranges::any_of(batch.examples, subject);
    for (const auto& [example, policy, verdict] : batch.drops) {
      if (!subject(example)) continue;
      SetOutcome& outcome = *std::ranges::find(explanation.sets, example->set, &SetOutcome::set);
      outcome = {
          outcome.set, false,
          ruling(verdict.dropped, pipeline_->policies[policy].plugin->name, view(verdict.detail))};
      if (!any_kept && !explanation.left_out) explanation.left_out = outcome.ruling;
    }
    for (const ExportStep& step : pipeline_->exports) {
      const std::string obstacle = obstacle_to(step, explanation, subject, batch);
      explanation.exports.push_back(
          {step.path, obstacle.empty(),
           obstacle.empty() ? "written as " + step.plugin->name : obstacle});
    }
    found_->push_back(std::move(explanation));
  }

  std::string obstacle_to(const ExportStep& step, const Explanation& explanation,
                          const Subject& subject, Batch& batch) {
    if (std::ranges::none_of(explanation.sets, [&step](const SetOutcome& in) {
          return in.included && step.takes_set(in.set);
        })) {
      return "it is not in the " + std::string(kSetNames.at(step.set)) + " set";
    }
    if (!step.takes_split(explanation.split))
      return "this export takes the " + std::string(kSplitNames.at(step.split)) + " side";
    const auto [known, is_new] = refusals_.try_emplace(&step);
    if (is_new) {
      Encoder encoder(step);
      encoder.select(batch);
      for (const Refusal& refusal : encoder.refusals)
        known->second.emplace(escaped(refusal.id), "refused: " + std::string(refusal.why));
    }
    return known->second[escaped(subject.id)];
  }

  std::map<const ExportStep*, std::map<std::string_view, std::string>> refusals_;  // In this batch.
  const Pipeline* pipeline_;
  std::string_view id_;
  std::vector<Explanation>* found_;
};

struct Explainer : Consumer {
  Explainer(const Pipeline& subject_pipeline, std::string_view subject_id)
      : pipeline(&subject_pipeline), id(subject_id) {}

  void start() override { found.clear(); }
  std::unique_ptr<Lane> open_lane() override {
    return std::make_unique<ExplainLane>(*pipeline, id, found);
  }

  const Pipeline* pipeline;
  std::string_view id;
  std::vector<Explanation> found;
};

}  // namespace

std::vector<Explanation> explain(const Pipeline& pipeline, std::string_view id,
                                 const RunOptions& options) {
  Explainer explainer(pipeline, id);
  const Report report = run_pipeline(pipeline, explainer, options);
  if (!explainer.found.empty()) return std::move(explainer.found);
  throw DataError("no turn, session or example has the id " + quote(id) +
                  "\n  a turn's id is chat:SESSION:TURN" +
                  (report.skipped > 0 ? "\n  it may be in one of the " +
                                            counted(report.skipped, "bad record") + " skipped"
                                      : ""));
}

}  // namespace emend::host
