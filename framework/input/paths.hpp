#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace emend::host {

inline constexpr const char* kStandardInput = "-";

/// A source's `path`: a file, or a glob in which `**` stands for any folders.
struct PathPattern {
  std::filesystem::path folder;  // Taken literally.
  std::filesystem::path pattern;

  [[nodiscard]] std::string spelled() const;
  /// The files, by name. Throws `UsageError` if there are none.
  [[nodiscard]] std::vector<std::string> expand() const;
  /// Whether this is a glob that would take in a file at `path`, which need not exist.
  [[nodiscard]] bool would_match(const std::filesystem::path& path) const;
};

/// Absolute, with links resolved as far as the path exists.
std::filesystem::path resolved(const std::filesystem::path& path);

}  // namespace emend::host
