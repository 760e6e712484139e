#include "framework/engine/surveys.hpp"

namespace emend::host {
namespace {

class SurveyLane : public Lane {
 public:
  SurveyLane(const Step& policy, const Instance& gatherer) : noter_(policy), gatherer_(&gatherer) {}

  void prepare(Batch& batch, const std::function<void()>&) override {
    bytes_.clear();
    notes_.clear();
    const auto ends = batch.call.services().make_array<std::size_t>(batch.examples.size());
    const emend_note_batch request{
        sizeof request, {batch.examples.data(), batch.examples.size()}, &bytes_, ends.data()};
    batch.invoke(noter_, noter_.plugin().policy.note, &request, ends.size(),
                 [&batch](std::size_t i) { return batch.origins[i]; });
    std::size_t start = 0;
    for (const std::size_t end : ends) {
      if (end < start || end > bytes_.size)
        throw PluginFailure(noter_.plugin(), {"did not say where each of its notes ends"});
      if (end > start) notes_.push_back({bytes_.data + start, end - start});
      start = end;
    }
  }

  void commit(Batch& batch) override {
    gatherer_->invoke(gatherer_->plugin().policy.gather, batch.call, notes_.data(), notes_.size());
  }

 private:
  Instance noter_;
  const Instance* gatherer_;
  Buffer bytes_;
  std::vector<emend_string> notes_;
};

}  // namespace

Surveys::Surveys(const Pipeline& pipeline, const StopFlag* stop)
    : policies_(&pipeline.policies), stop_(stop), gatherers_(pipeline.policies.size()) {
  skip_ready_policies();
}

void Surveys::start() { gatherers_[next_].emplace((*policies_)[next_]); }

bool Surveys::needs_another_pass() {
  const Instance& gatherer = *gatherers_[next_++];
  emend_call call;
  call.stop = stop_;
  if (const auto conclude = gatherer.plugin().policy.conclude) gatherer.invoke(conclude, call);
  skip_ready_policies();
  return true;
}

std::unique_ptr<Lane> Surveys::open_lane() {
  return std::make_unique<SurveyLane>((*policies_)[next_], *gatherers_[next_]);
}

void Surveys::skip_ready_policies() {
  while (!are_done() && (*policies_)[next_].plugin->policy.note == nullptr) ++next_;
}

}  // namespace emend::host
