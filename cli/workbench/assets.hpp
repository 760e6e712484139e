#pragma once

#include <optional>
#include <string_view>

#include "cli/workbench/http.hpp"

namespace emend::cli {

/// One of the page's files, which are built into the program.
std::optional<Response> find_asset(std::string_view name);

}  // namespace emend::cli
