// Runs, evaluations and promotions, as the API shows them.
#pragma once

#include <boost/json/value.hpp>
#include <string>

#include "framework/pipeline/pipeline.hpp"

namespace emend::cli {

boost::json::object list_history(const host::Pipeline& pipeline);
boost::json::object describe_run(const host::Pipeline& pipeline, const std::string& id);
boost::json::object describe_comparison(const host::Pipeline& pipeline, const std::string& a,
                                        const std::string& b, bool common);

}  // namespace emend::cli
