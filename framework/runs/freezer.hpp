#pragma once

#include <boost/json/value.hpp>
#include <filesystem>

#include "framework/export/export.hpp"
#include "framework/runs/training.hpp"

namespace emend::host {

struct Frozen {
  ExportReport report;  // Of the train side, then the test side.
  boost::json::object manifest;
};

/// Selects, samples and writes a run's data into `folder`. Throws if there is nothing to learn.
Frozen freeze(const Pipeline& pipeline, const Training& training,
              const std::filesystem::path& folder, const RunOptions& options);

}  // namespace emend::host
