#include "framework/engine/curator.hpp"

#include <algorithm>

namespace emend::host {
namespace {

constexpr Reason kNotCompleted{"not_completed", "failed, canceled or interrupted"};
constexpr Reason kNotSelected{"not_selected", "not selected by the policy"};

bool is_selected(const emend_selection& selection) {
  return selection.expected != nullptr || selection.rejected != nullptr;
}

void count_feedback(const Turn& turn, FeedbackFound& found) {
  const std::uint32_t rating = turn.latest_rating != nullptr ? turn.latest_rating->rating
                                                             : std::uint32_t{EMEND_RATING_ABSENT};
  found.add({rating == EMEND_RATING_POSITIVE ? 1U : 0U, rating == EMEND_RATING_NEGATIVE ? 1U : 0U,
             rating == EMEND_RATING_NUMBER ? 1U : 0U, turn.latest_edit != nullptr ? 1U : 0U,
             turn.lost_to != nullptr ? 1U : 0U});
}

}  // namespace

Curator::Curator(const Pipeline& pipeline)
    : sorter_(pipeline.sorter), has_disliked_(pipeline.has_set(EMEND_SET_DISLIKED)) {
  for (const Step& policy : pipeline.policies) policies_.emplace_back(policy);
  if (pipeline.split) splitter_.emplace(*pipeline.split);
}

void Curator::curate(Batch& batch, const Consumer& consumer, const ConversationStarts& starts,
                     const Surveys& surveys) {
  sort(batch);
  survivors_.clear();
  survivors_of_.clear();
  const Call call = batch.call.services();
  const emend_decision* decisions = batch.decisions.data();
  for (const Item& item : batch.items) {
    if (item.session != nullptr) {
      add_examples(item, decisions, consumer, batch);
      decisions += item.session->turns.size;
      continue;
    }
    Example* example = call.make(*item.example);
    example->set = EMEND_SET_READY_MADE;
    example->split =
        splitter_ ? splitter_->side_of(*example, starts, call) : std::uint32_t{EMEND_SPLIT_ALL};
    example->session = nullptr;
    example->turn = nullptr;
    ++batch.totals.ready_made;
    survivors_.emplace_back();
    add(example, item, batch);
  }
  for (std::size_t i = 0; i < surveys.ready_policies(); ++i) apply(i, surveys.whole(i), batch);
  for (const Example* example : batch.examples)
    ++batch.totals.examples.at(example->set).at(example->split);
}

void Curator::sort(Batch& batch) {
  sessions_.clear();
  session_records_.clear();
  for (const Item& item : batch.items) {
    if (item.session == nullptr) continue;
    sessions_.push_back(item.session);
    session_records_.push_back(item.record);
    batch.totals.turns += item.session->turns.size;
  }
  batch.totals.sessions = sessions_.size();
  batch.decisions.resize(batch.totals.turns);
  const emend_sort_batch request{sizeof request, sessions_.data(), sessions_.size(),
                                 batch.decisions.data()};
  batch.invoke(sorter_, sorter_.plugin().policy.sort, &request, sessions_.size(),
               [this](std::size_t i) { return session_records_[i]; });

  emend_decision* decision = batch.decisions.data();
  for (const Session* session : sessions_) {
    for (const Turn& turn : session->turns) {
      if (turn.feedback.size > 0) count_feedback(turn, batch.totals.feedback);
      if (turn.status != EMEND_TURN_COMPLETED) *decision = {{}, &kNotCompleted};
      if (!has_disliked_) decision->sets[EMEND_SET_DISLIKED] = {};
      if (decision->left_out == nullptr) decision->left_out = &kNotSelected;
      if (std::ranges::any_of(decision->sets, is_selected)) decision->left_out = nullptr;
      ++decision;
    }
  }
}

void Curator::add_examples(const Item& item, const emend_decision* decisions,
                           const Consumer& consumer, Batch& batch) {
  const Call call = batch.call.services();
  std::optional<std::uint32_t> side;
  for (const Turn& turn : item.session->turns) {
    const emend_decision& decision = *decisions++;
    if (decision.left_out != nullptr) {
      batch.left_out.add(*decision.left_out);
      continue;
    }
    if (!side)
      side = splitter_ ? splitter_->side_of(*item.session, call) : std::uint32_t{EMEND_SPLIT_ALL};
    survivors_.emplace_back();
    for (std::uint32_t set = 0; set < std::size(decision.sets); ++set) {
      if (!is_selected(decision.sets[set])) continue;
      if (policies_.empty() && !consumer.wants(set, *side)) {
        ++batch.totals.examples.at(set).at(*side);
        continue;
      }
      Example* example = maker_.make(*item.session, turn, decision.sets[set], call);
      example->set = set;
      example->split = *side;
      add(example, item, batch);
    }
  }
}

void Curator::add(const Example* example, const Item& item, Batch& batch) {
  batch.examples.push_back(example);
  batch.origins.push_back(item.record);
  survivors_of_.push_back(survivors_.size() - 1);
  ++survivors_.back().count;
}

void Curator::apply(std::size_t index, const void* whole, Batch& batch) {
  const Instance& policy = policies_[index];
  const Call call = batch.call.services();
  const auto verdicts = call.make_array<emend_verdict>(batch.examples.size());
  const emend_apply_batch request{
      sizeof request, {batch.examples.data(), batch.examples.size()}, verdicts.data(), whole};
  batch.invoke(policy, policy.plugin().policy.apply, &request, verdicts.size(),
               [&batch](std::size_t i) { return batch.origins[i]; });

  std::size_t kept = 0;
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    const Example* example = batch.examples[i];
    if (const Reason* reason = verdicts[i].dropped) {
      Survivors& survivors = survivors_[survivors_of_[i]];
      if (survivors.first_drop == nullptr) survivors.first_drop = reason;
      if (--survivors.count == 0 && example->turn != nullptr)
        batch.left_out.add(*survivors.first_drop);
      batch.dropped.add(*reason);
      batch.drops.push_back({example, index, verdicts[i]});
      continue;
    }
    if (verdicts[i].replacement != nullptr) {
      // A policy may rewrite an example, but not move it to another set or across the split.
      Example* rewritten = call.make(*verdicts[i].replacement);
      rewritten->set = example->set;
      rewritten->split = example->split;
      rewritten->session = example->session;
      rewritten->turn = example->turn;
      batch.rewrites.push_back({example, index, verdicts[i]});
      example = rewritten;
    }
    batch.examples[kept] = example;
    batch.origins[kept] = batch.origins[i];
    survivors_of_[kept++] = survivors_of_[i];
  }
  batch.examples.resize(kept);
  batch.origins.resize(kept);
  survivors_of_.resize(kept);
}

}  // namespace emend::host
