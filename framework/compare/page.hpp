#pragma once

#include <string>
#include <string_view>

#include "framework/compare/comparison.hpp"

namespace emend::host {

/// One self-contained HTML page, without scripts.
std::string render_page(const Comparison& comparison);

/// What that page has in its body, and its style sheet, for the workbench to show as its own.
std::string render_page_body(const Comparison& comparison);
std::string_view page_style();

}  // namespace emend::host
