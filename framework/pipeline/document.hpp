#pragma once

#include <boost/json/value.hpp>

#include "framework/pipeline/pipeline.hpp"

namespace emend::host {

/// The pipeline as JSON, with the command line's changes made, and not yet checked. Paths in it
/// are relative to the file's folder.
boost::json::value read_document(const PipelineRequest& request);

}  // namespace emend::host
