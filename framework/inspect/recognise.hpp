#pragma once

#include <string>

#include "framework/plugins/registry.hpp"

namespace emend::host {

/// The source that knows the first records of a file or glob. Throws if none does.
const Plugin& recognise_source(const std::string& path, Registry& registry);

}  // namespace emend::host
