#pragma once

#include "framework/engine/surveys.hpp"
#include "framework/reviews/reviews.hpp"

namespace emend::host {

/// What the curating of any one batch depends on, beside the pipeline.
struct Groundwork {
  Groundwork(const Pipeline& pipeline, const StopFlag* stop)
      : reviews(pipeline), surveys(pipeline, stop) {}

  Reviews reviews;
  Surveys surveys;
};

}  // namespace emend::host
