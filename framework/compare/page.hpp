#pragma once

#include <string>

#include "framework/compare/comparison.hpp"

namespace emend::host {

/// One self-contained HTML page, without scripts.
std::string render_page(const Comparison& comparison);

}  // namespace emend::host
