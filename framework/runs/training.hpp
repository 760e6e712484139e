#pragma once

#include <boost/json/value.hpp>
#include <string>

#include "framework/pipeline/pipeline.hpp"
#include "framework/runs/sampling.hpp"

namespace emend::host {

/// A pipeline's `train` section, checked.
struct Training {
  Step trainer;
  std::string model;
  std::string method;
  std::string tuning;
  ExportStep format;  // Without a path or a split yet.
  SampleRule sample;
  boost::json::value launcher;  // Null unless the trainer runs a program.
};

/// Throws `UsageError`.
Training plan_training(const Pipeline& pipeline, bool will_submit);

}  // namespace emend::host
