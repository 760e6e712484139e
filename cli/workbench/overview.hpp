#pragma once

#include <boost/json/value.hpp>

#include "framework/workbench/workbench.hpp"

namespace emend::cli {

/// The counts behind the page's charts.
boost::json::object describe_overview(host::Workbench& workbench, const host::Filter& filter);

}  // namespace emend::cli
