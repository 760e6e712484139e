// The keys beside `use`: the plugin's own, and those that the host adds for its role.
#pragma once

#include <boost/json/value.hpp>
#include <string>

#include "framework/plugins/instance.hpp"

namespace emend::host {

/// A schema of all the keys that may stand beside `use`.
boost::json::object schema_of(const Plugin& plugin);

struct ConfiguredStep {
  Step step;
  boost::json::object host_options;  // With their defaults.
};

/// Finds the plugin that an entry names, and checks the entry, also by creating an instance.
ConfiguredStep configure(const boost::json::value& entry, Role role, Registry& registry,
                         const std::string& folder, const std::string& where);

}  // namespace emend::host
