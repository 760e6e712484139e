// Logs and progress, on standard error.
#pragma once

#include <chrono>

#include "cli/command.hpp"
#include "framework/engine/engine.hpp"

namespace emend::cli {

void start_logging();

/// Options for a run of the pipeline, which shows a progress bar on a terminal while this lives.
class WatchedRun : public host::RunOptions {
 public:
  explicit WatchedRun(const Arguments& arguments);
  WatchedRun(const WatchedRun&) = delete;
  WatchedRun& operator=(const WatchedRun&) = delete;
  ~WatchedRun();

 private:
  using Clock = std::chrono::steady_clock;

  void draw(const host::Progress& progress);

  Clock::time_point next_draw_;
  bool drawn_ = false;
};

}  // namespace emend::cli
