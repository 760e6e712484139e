#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include "framework/engine/consumer.hpp"
#include "framework/pipeline/pipeline.hpp"

namespace emend::host {

/// Gives each policy that must see the whole dataset a pass of its own, in the pipeline's order.
class Surveys : public Consumer {
 public:
  Surveys(const Pipeline& pipeline, const StopFlag* stop);

  [[nodiscard]] bool are_done() const { return next_ == policies_->size(); }
  [[nodiscard]] bool are_needed() const {
    return std::ranges::any_of(gatherers_, &std::optional<Instance>::has_value) || !are_done();
  }
  /// How many of the first policies can pass verdicts already.
  [[nodiscard]] std::size_t ready_policies() const { return next_; }
  /// What `emend_apply_batch::whole` is for one of those.
  [[nodiscard]] const void* whole(std::size_t policy) const {
    return gatherers_[policy] ? gatherers_[policy]->state() : nullptr;
  }

  void start() override;
  bool needs_another_pass() override;
  std::unique_ptr<Lane> open_lane() override;

 private:
  void skip_ready_policies();

  const std::vector<Step>* policies_;
  const StopFlag* stop_;
  std::vector<std::optional<Instance>> gatherers_;
  std::size_t next_ = 0;
};

}  // namespace emend::host
