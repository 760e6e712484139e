#pragma once

#include <string>

#include "framework/compare/comparison.hpp"

namespace emend::host {

/// One self-contained HTML page, without scripts.
std::string render_page(const Comparison& comparison);

/// What that page has in its body, which the workbench shows under the same style sheet.
std::string render_page_body(const Comparison& comparison);

}  // namespace emend::host
