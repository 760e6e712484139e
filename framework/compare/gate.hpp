#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "framework/compare/statistics.hpp"

namespace emend::host {

/// A grader whose whole interval must lie above the threshold: 0 to improve, or minus a margin.
struct Requirement {
  std::string grader;
  double threshold;
  bool is_improvement;
};

struct Verdict {
  bool accepted = false;
  std::vector<std::string> reasons;            // Why not, or if accepted, why.
  std::optional<std::uint64_t> more_sessions;  // Set if more would likely settle it.
};

Verdict judge(const std::vector<Requirement>& rule,
              const std::map<std::string, Difference>& differences);

/// "+0.120 (+0.040 to +0.200)", within the range that a difference can have.
std::string spell(const Difference& difference);

}  // namespace emend::host
