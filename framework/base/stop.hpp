#pragma once

#include <atomic>

#include "framework/base/errors.hpp"

namespace emend::host {

/// Asks work to stop. Safe from any thread, and `request` from a signal handler.
class StopFlag {
 public:
  explicit constexpr StopFlag(const StopFlag* parent = nullptr) : parent_(parent) {}

  void request() { requested_ = true; }
  [[nodiscard]] bool requested() const {
    return requested_ || (parent_ != nullptr && parent_->requested());
  }
  void throw_if_requested() const {
    if (requested()) throw Stopped();
  }

 private:
  const StopFlag* parent_;
  std::atomic<bool> requested_ = false;
};

}  // namespace emend::host
