// Whole examples as JSON, through the bundled source and format that define that shape.
#pragma once

#include <string>

#include "framework/pipeline/options.hpp"

namespace emend::host {

/// The format `evaluation_jsonl`, or the source `examples`, set up for `file`.
ConfiguredStep example_format(const Pipeline& pipeline, const std::filesystem::path& file);
ConfiguredStep example_source(const Pipeline& pipeline, const std::filesystem::path& file);

/// The result lives in `call`. Throws `DataError` with the field at fault.
const Example& read_example(const Instance& source, Json record, emend_call& call);

/// A JSON object, with numbers digit for digit.
std::string write_example(const Instance& format, const Example& example, emend_call& call);

}  // namespace emend::host
