// Replaces several files, which takes several renames, so that a fault between two does no harm.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "framework/base/stop.hpp"

namespace emend::host {

struct Replacement {
  std::filesystem::path target;          // In a canonical folder.
  std::filesystem::path draft;           // Empty if a sidecar only goes.
  std::optional<std::size_t> describes;  // For a sidecar, its file's place in the list.
  std::string before;                    // What tells the old file, and the new, from any other.
  std::string after;
};

/// The old sidecars go first and the new ones come last, so none is ever beside a file that it does
/// not describe. A failure is undone. It waits for others that do the same in one of the folders.
void replace_together(std::vector<Replacement> files, const StopFlag& stop);

/// Undoes what a killed process has left half done in this folder.
void undo_unfinished_replacement(const std::filesystem::path& folder);

}  // namespace emend::host
