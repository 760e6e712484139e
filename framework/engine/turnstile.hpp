#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>

#include "framework/base/stop.hpp"

namespace emend::host {

/// Lets numbered batches through one at a time, in order, until one fails.
class Turnstile {
 public:
  Turnstile(std::size_t first, StopFlag& stop) : turn_(first), stop_(&stop) {}

  /// Throws `Stopped` if the turn will never come.
  void await(std::size_t number);
  void pass();

  /// Calls `work` with each number below `threads`, each on a thread. The first exception stops
  /// the others, and is thrown here.
  void run(std::size_t threads, const std::function<void(std::size_t)>& work);

 private:
  void fail(std::exception_ptr failure);
  std::atomic<std::size_t> turn_;
  StopFlag* stop_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::exception_ptr failure_;
};

}  // namespace emend::host
