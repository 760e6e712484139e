#pragma once

#include <future>
#include <memory>

#include "framework/workbench/catalog.hpp"

namespace emend::host {

/// Keeps a catalog current while people, in this process or another, review. One call at a time.
class Workbench {
 public:
  /// Reads the pipeline and its sources.
  Workbench(PipelineRequest request, RunOptions options);
  Workbench(const Workbench&) = delete;
  Workbench& operator=(const Workbench&) = delete;
  ~Workbench() { abandon_refresh(); }

  [[nodiscard]] const Report& report() const { return report_; }
  [[nodiscard]] const StopFlag& stop() const { return *options_.stop; }

  /// With every stored review. It lasts until the next call.
  Catalog& catalog();
  /// Reads all anew. If that fails, what was read before stays.
  void reload();

  /// Does it again after a `reload` if it finds that a source was written over.
  template <class Work>
  void retry_if_outdated(Work work) {
    try {
      work();
    } catch (const RecordingOutdated&) {
      reload();
      work();
    }
  }

  /// Whether policies that see the whole dataset have yet to judge the latest fixes.
  [[nodiscard]] bool is_refreshing() const { return refreshed_.valid(); }
  [[nodiscard]] bool have_sources_changed() const;

 private:
  void rebuild();
  void refresh_in_background();
  void abandon_refresh();

  PipelineRequest request_;
  RunOptions options_;
  Report report_;
  Hash128 stamp_;
  bool is_small_ = false;  // So that nobody minds waiting while it is read again.
  std::unique_ptr<Catalog> catalog_;
  std::unique_ptr<Catalog> next_;
  std::future<void> refreshed_;  // Of `next_`.
};

}  // namespace emend::host
