#pragma once

#include <boost/json/value.hpp>
#include <chrono>
#include <string>

#include "framework/runs/progress.hpp"
#include "framework/runs/run.hpp"

namespace emend::cli {

/// As `emend runs --json` lists it.
boost::json::object to_json(const host::Run& run);

/// "step 3 of 40, loss 1.234, test loss 1.5 (from 2.1)", or as much of it as is known.
std::string describe_progress(const boost::json::object& progress);

/// Shows what a run reports from now on.
class RunWatcher {
 public:
  RunWatcher(const host::Run& run, bool shows_log);
  RunWatcher(const RunWatcher&) = delete;
  RunWatcher& operator=(const RunWatcher&) = delete;
  ~RunWatcher();

  void update();

 private:
  void show_step();

  host::Tail events_;
  host::Tail log_;
  bool shows_log_;
  boost::json::object unshown_step_;
  std::chrono::steady_clock::time_point next_line_;
};

}  // namespace emend::cli
