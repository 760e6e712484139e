#pragma once

#include <string>

#include "framework/export/export.hpp"

namespace emend::host {

/// Why an export has no rows, and what to change.
std::string explain_empty(const ExportStep& step, const ExportResult& result, const Report& report);

}  // namespace emend::host
