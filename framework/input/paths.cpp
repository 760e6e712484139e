#include "framework/input/paths.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <span>

#include "framework/base/errors.hpp"

namespace emend::host {
namespace {

namespace fs = std::filesystem;

using Parts = std::span<const fs::path>;

bool has_wildcard(const fs::path& part) {
  return part.native().find_first_of("*?[") != std::string::npos;
}

bool matches(const fs::path& pattern, const fs::path& name) {
  return ::fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD) == 0;
}

/// A glob, split before its first wildcard. A name such as `log [1]` that exists has none.
struct Glob {
  fs::path top;
  std::vector<fs::path> parts;

  explicit Glob(const PathPattern& source)
      : top(source.pattern.is_absolute() ? fs::path() : source.folder) {
    for (const fs::path& part : source.pattern) {
      if (parts.empty() && (!has_wildcard(part) || fs::exists(top / part))) {
        top /= part;
      } else {
        parts.push_back(part);
      }
    }
    if (!parts.empty() && parts.back() == "**") parts.emplace_back("*");
  }
};

void collect(const fs::path& at, Parts parts, std::vector<std::string>& found) {
  if (parts.empty()) {
    if (!fs::is_directory(at)) found.push_back(at);
    return;
  }
  const fs::path folder = at.empty() ? "." : at;
  if (!fs::is_directory(folder)) return;
  const bool any_depth = parts.front() == "**";
  if (any_depth) collect(at, parts.subspan(1), found);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path name = entry.path().filename();
    if (!matches(parts.front(), name) || (any_depth && entry.is_symlink())) continue;
    if (parts.size() > 1) {
      collect(at / name, parts.subspan(any_depth ? 0 : 1), found);
    } else if (!entry.is_directory()) {
      found.push_back(at / name);
    }
  }
}

bool matches(Parts parts, Parts names) {
  if (parts.empty() || names.empty()) return parts.empty() && names.empty();
  const bool any_depth = parts.front() == "**";
  if (any_depth && matches(parts.subspan(1), names)) return true;
  return matches(parts.front(), names.front()) &&
         matches(parts.subspan(any_depth ? 0 : 1), names.subspan(1));
}

}  // namespace

fs::path resolved(const fs::path& path) {
  return fs::weakly_canonical(fs::absolute(path.empty() ? "." : path));
}

std::string PathPattern::spelled() const { return folder / pattern; }

std::vector<std::string> PathPattern::expand() const {
  if (pattern == kStandardInput) return {kStandardInput};
  const Glob glob(*this);
  if (glob.parts.empty() && !fs::exists(glob.top)) throw UsageError(spelled() + ": no such file");
  if (glob.parts.empty() && fs::is_directory(glob.top)) {
    throw UsageError(spelled() + ": is a folder; name its files, as in " +
                     (pattern / "*.jsonl").string());
  }
  std::vector<std::string> found;
  collect(glob.top, glob.parts, found);
  if (found.empty()) throw UsageError(spelled() + ": no file matches");
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

bool PathPattern::would_match(const fs::path& path) const {
  const Glob glob(*this);
  if (glob.parts.empty()) return false;
  const fs::path below = resolved(path).lexically_relative(resolved(glob.top));
  return matches(glob.parts, std::vector<fs::path>(below.begin(), below.end()));
}

}  // namespace emend::host
