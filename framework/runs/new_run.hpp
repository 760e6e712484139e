#pragma once

#include "framework/export/export.hpp"
#include "framework/runs/run.hpp"

namespace emend::host {

struct NewRun {
  Run run;
  ExportReport report;  // Of the train side, then the test side.
};

/// Freezes a run that its trainer accepts. If anything fails, it leaves no trace.
NewRun make_run(const Pipeline& pipeline, bool will_submit, RunOptions options);

}  // namespace emend::host
