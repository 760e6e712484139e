#include "framework/runs/new_run.hpp"

#include <algorithm>

#include "framework/base/state.hpp"
#include "framework/runs/freezer.hpp"
#include "framework/runs/job.hpp"

namespace emend::host {
namespace {

namespace fs = std::filesystem;

constexpr const char* kUnfinished = "freezing";

/// A folder has the marker from before it holds anything until it is a run.
void remove_abandoned(const fs::path& runs) {
  for (const fs::path& folder : fs::directory_iterator(runs)) {
    if (!fs::exists(folder / kUnfinished) || fs::exists(folder / "manifest.json")) continue;
    if (const auto held = try_lock(folder / kUnfinished)) fs::remove_all(folder);
  }
}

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
  const fs::path state = make_state_folder(pipeline.folder);
  const fs::path folder = Run::all_in(pipeline) / new_id();
  File freezing;
  {
    const File alone = lock(state / "lock", stop);
    fs::create_directories(folder);
    freezing = lock(folder / kUnfinished, stop);
    remove_abandoned(folder.parent_path());
  }
  try {
    auto [report, manifest] = freeze(pipeline, training, folder, options);
    Run run(folder, std::move(manifest));
    Job job(pipeline, run, stop);
    job.validate();
    if (will_submit && job.has_flag(EMEND_TRAINER_HOSTED)) refuse_second_bill(pipeline, run);
    run.create();
    fs::remove(folder / kUnfinished);
    return {std::move(run), std::move(report)};
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
    throw;
  }
}

}  // namespace emend::host
