#include "framework/runs/new_run.hpp"

#include <algorithm>

#include "framework/base/draft_folder.hpp"
#include "framework/runs/freezer.hpp"
#include "framework/runs/job.hpp"

namespace emend::host {
namespace {

bool is_same_job(const Run& a, const Run& b) {
  const auto agree = [&](const char* key) { return a.manifest().at(key) == b.manifest().at(key); };
  const auto data = [](const Run& run) {
    return run.manifest().at("datasets").at("train").at("fingerprint");
  };
  return std::ranges::all_of(std::array{"trainer", "model", "method", "tuning"}, agree) &&
         data(a) == data(b);
}

void refuse_second_bill(const Pipeline& pipeline, const Run& run) {
  for (const Run& other : Run::list(pipeline)) {
    if (other.status.state != RunState::kRunning || !is_same_job(run, other)) continue;
    throw UsageError(
        "run " + other.id() +
        " has the same data and settings, and may still be running\n  go on with it by --resume " +
        other.id() + ", or end it by --cancel " + other.id());
  }
}

}  // namespace

NewRun make_run(const Pipeline& pipeline, bool will_submit, const RunOptions& options) {
  const Training training = plan_training(pipeline, will_submit);
  const StopFlag stop(options.stop);
  DraftFolder draft(pipeline.folder, Run::kKind, stop);
  auto [report, manifest] = freeze(pipeline, training, draft.path(), options);
  Run run(draft.path(), std::move(manifest));
  Job job(pipeline, run, stop);
  job.validate();
  if (will_submit && job.has_flag(EMEND_TRAINER_HOSTED)) refuse_second_bill(pipeline, run);
  run.create();
  draft.keep();
  return {std::move(run), std::move(report)};
}

}  // namespace emend::host
