// For a source that has given no session or example.
#pragma once

#include <cstddef>
#include <string>

#include "framework/engine/report.hpp"
#include "framework/pipeline/pipeline.hpp"

namespace emend::host {

/// A further line for a message, if another source fits the files better.
std::string suggest_source(const Pipeline& pipeline, std::size_t source);

/// Throws if another source fits better, or records were skipped as bad.
void refuse_if_wrong_source(const Pipeline& pipeline, std::size_t source, const Report& report,
                            std::uint64_t skipped_before);

}  // namespace emend::host
