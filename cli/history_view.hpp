// The evaluations and promotions that `emend runs` lists.
#pragma once

#include <boost/json/value.hpp>
#include <string>

#include "framework/pipeline/pipeline.hpp"

namespace emend::cli {

/// `{evals, promotions, active}`, where the last leads back to the conversations it learned from.
boost::json::object read_history(const host::Pipeline& pipeline);

std::string describe_history(const boost::json::object& history);

}  // namespace emend::cli
