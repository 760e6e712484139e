#pragma once

#include "cli/workbench/http.hpp"
#include "framework/workbench/workbench.hpp"

namespace emend::cli {

/// Serves the page and what `openapi.json` describes. Any failure is an `HttpError`.
Response route(host::Workbench& workbench, const Request& request);

}  // namespace emend::cli
