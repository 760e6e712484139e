#pragma once

#include <deque>
#include <filesystem>
#include <set>
#include <string>

#include "framework/base/file.hpp"

namespace emend::host {

/// Files that replace others all together, or not at all. Until then each has a hidden name in
/// its final folder. Those that a killed process left behind are removed.
class Staging {
 public:
  Staging() = default;
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  /// An empty file that will become `path`. It makes the folders, and keeps an old file's mode.
  const File& create(const std::string& path);
  /// `path` will be removed, if it exists.
  void remove(const std::string& path);

  /// Makes the files durable and puts them in place. If one fails, the others are put back.
  void commit();

 private:
  struct Change {
    std::filesystem::path target;
    std::filesystem::path draft;  // Empty for a removal.
    std::filesystem::path backup;
    File file;
    bool had_old = false;
  };

  static void apply(Change& change);
  static void undo(const Change& change);

  std::deque<Change> changes_;
  std::set<std::filesystem::path> folders_;
};

}  // namespace emend::host
