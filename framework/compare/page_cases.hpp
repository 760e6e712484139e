#pragma once

#include "framework/compare/comparison.hpp"
#include "framework/compare/html.hpp"

namespace emend::host {

/// The cases that changed most, each with its conversation and the replies side by side.
void draw_cases(const Comparison& comparison, Html& html);

}  // namespace emend::host
