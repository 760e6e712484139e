#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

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

  /// Throws as soon as a stop is requested.
  void sleep_for(std::chrono::milliseconds duration) const {
    constexpr std::chrono::milliseconds kSlice(20);
    for (; duration.count() > 0; duration -= kSlice) {
      throw_if_requested();
      std::this_thread::sleep_for(std::min(duration, kSlice));
    }
  }

 private:
  const StopFlag* parent_;
  std::atomic<bool> requested_ = false;
};

}  // namespace emend::host
