#pragma once

#include <sys/types.h>

#include <filesystem>
#include <set>
#include <string>
#include <utility>

#include "framework/pipeline/pipeline.hpp"

namespace emend::host {

/// Decides where a pipeline may write: not over an input, not where a source would read it next
/// time, not over anything but a plain file, and nowhere twice.
class OutputGuard {
 public:
  explicit OutputGuard(const Pipeline& pipeline) : pipeline_(&pipeline) {}

  /// Throws a `UsageError` that starts with `where`.
  void claim(const std::string& path, const std::string& where);

 private:
  void find_inputs();

  const Pipeline* pipeline_;
  std::set<std::pair<dev_t, ino_t>> inputs_;
  std::set<std::filesystem::path> claimed_;
};

/// Claims each export's file and its provenance.
OutputGuard require_writable_exports(const Pipeline& pipeline);

}  // namespace emend::host
