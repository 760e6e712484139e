#include "framework/workbench/workbench.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <chrono>

#include "framework/curation/content_hash.hpp"

namespace emend::host {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t kMostInSmall = 10000;
constexpr std::size_t kMostBlocksInSmall = 32;

/// It changes when the pipeline file or a source's files do.
Hash128 stamp_of(const Pipeline& pipeline) {
  ContentHash hash;
  const auto add = [&hash](const std::string& path) {
    struct stat status {};
    ::stat(path.c_str(), &status);
    hash.add(path).add(std::to_string(status.st_size) + " " +
                       std::to_string(status.st_mtim.tv_sec) + " " +
                       std::to_string(status.st_mtim.tv_nsec));
  };
  add(pipeline.file);
  for (const SourceStep& source : pipeline.sources) {
    for (const PathPattern& pattern : source.patterns) {
      try {
        for (const std::string& path : pattern.expand()) add(path);
      } catch (const std::runtime_error&) {
        hash.add("missing");
      }
    }
  }
  return hash.value();
}

}  // namespace

Workbench::Workbench(PipelineRequest request, RunOptions options)
    : request_(std::move(request)), options_(std::move(options)) {
  reload();
  options_.on_progress = nullptr;
}

void Workbench::reload() {
  const auto snapshot = std::make_shared<Snapshot>(load_pipeline(request_));
  for (const SourceStep& source : snapshot->pipeline.sources) {
    if (std::ranges::count(source.files, kStandardInput) > 0)
      throw UsageError(source.where + "/path: must name files; standard input cannot be reviewed");
  }
  const Hash128 stamp = stamp_of(snapshot->pipeline);

  auto fresh = std::make_unique<Catalog>(snapshot, options_);
  report_ = fresh->read_sources(options_);
  is_small_ = report_.turns + report_.ready_made <= kMostInSmall &&
              snapshot->recording.size() <= kMostBlocksInSmall;
  abandon_refresh();
  catalog_ = std::move(fresh);
  stamp_ = stamp;
}

bool Workbench::have_sources_changed() const { return stamp_of(catalog_->pipeline()) != stamp_; }

Catalog& Workbench::catalog() {
  if (refreshed_.valid() && refreshed_.wait_for(0s) == std::future_status::ready) {
    refreshed_.get();
    catalog_ = std::move(next_);
  }
  try {
    if (is_small_ && have_sources_changed()) reload();
  } catch (const DataError&) {  // Someone is at work on the files. The overview says so.
  } catch (const UsageError&) {
  }
  const Catalog::News news = catalog_->catch_up();
  if (news == Catalog::News::kOutdatesAll ||
      (news == Catalog::News::kOutdatesSurveys && is_small_)) {
    rebuild();
  } else if (news == Catalog::News::kOutdatesSurveys && !is_refreshing()) {
    refresh_in_background();
  }
  return *catalog_;
}

void Workbench::rebuild() {
  abandon_refresh();
  auto fresh = std::make_unique<Catalog>(catalog_->snapshot(), options_);
  fresh->read_snapshot();
  catalog_ = std::move(fresh);
}

void Workbench::refresh_in_background() {
  next_ = std::make_unique<Catalog>(catalog_->snapshot(), options_);
  refreshed_ = std::async(std::launch::async, [next = next_.get()] {
    constexpr int kLowestPriority = 19;  // On Linux, for this thread and those that it starts.
    ::setpriority(PRIO_PROCESS, ::gettid(), kLowestPriority);
    next->read_snapshot();
  });
}

void Workbench::abandon_refresh() {
  if (next_) next_->stop();
  refreshed_ = {};
  next_.reset();
}

}  // namespace emend::host
