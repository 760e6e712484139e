#pragma once

#include <string>

#include "cli/command.hpp"
#include "framework/compare/comparison.hpp"

namespace emend::cli {

inline constexpr int kTurnedDown = 3;
inline constexpr Option kCommonOption{"common", nullptr,
                                      "Use only the cases and graders that both evaluations have."};

/// The table of differences, with `with_details` those by tag and the cases that got worse, and
/// then the verdict.
std::string describe(const host::Comparison& comparison, bool with_details);

}  // namespace emend::cli
