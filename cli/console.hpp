// Logs and progress, on standard error.
#pragma once

#include <chrono>
#include <string_view>

#include "cli/command.hpp"
#include "framework/engine/engine.hpp"

namespace emend::cli {

void start_logging();

/// A line of a program's own output.
void print_log_line(std::string_view line);

/// Whether there is a terminal to draw on, and logs are wanted.
bool shows_status_line();
/// Draws over the last one. The next message or an empty one clears it.
void show_status_line(std::string_view line);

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
