#pragma once

#include <optional>

#include "framework/runs/job.hpp"

namespace emend::host {

/// Takes a run from one status to the next. Each step locks the run and reads its status anew, so
/// one process can cancel what another follows.
class RunController {
 public:
  RunController(const Pipeline& pipeline, Run& run, const StopFlag& stop)
      : job(pipeline, run, stop), pipeline_(&pipeline), run_(&run), stop_(&stop) {}

  Job job;

  /// Submits a frozen run, or picks up any other where it stands.
  void start();
  /// Polls until the run is no longer running.
  void follow();
  /// Polls once, unless another process is at the run.
  void refresh();
  void cancel(std::chrono::milliseconds grace);

 private:
  File take_lock();
  void mark_as_running();
  void settle(const JobState& job_state);
  void end(RunState state, const std::string& error);

  const Pipeline* pipeline_;
  Run* run_;
  const StopFlag* stop_;
};

/// Brings a run's status up to date if it can, and otherwise warns.
void refresh_if_running(const Pipeline& pipeline, Run& run, const StopFlag& stop);

/// Marks a run as canceled without a word to its job. Of a revoked one, it gives up the job.
void abandon(Run& run, const StopFlag& stop);

}  // namespace emend::host
