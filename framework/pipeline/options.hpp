// The keys beside `use`: the plugin's own, and those that the host adds for its role.
#pragma once

#include <boost/json/value.hpp>
#include <memory>
#include <string>

#include "framework/pipeline/pipeline.hpp"

namespace emend::host {

/// A schema of all the keys that may stand beside `use`.
boost::json::object schema_of(const Plugin& plugin);

/// Whether an option only says how to go about the work, as a time-out does.
bool is_operational(const boost::json::object& schema, std::string_view key);
/// A step's other options.
boost::json::object decisive_options(const Step& step);

struct ConfiguredStep {
  Step step;
  boost::json::object host_options;  // With their defaults.
  std::shared_ptr<Instance> instance;
};

/// Finds the plugin that an entry names, and checks the entry, also by creating an instance.
ConfiguredStep configure(const boost::json::value& entry, Role role, Registry& registry,
                         const std::string& folder, const std::string& where);

/// All but the split, and with the path as it was given.
ExportStep to_export(const ConfiguredStep& format);

}  // namespace emend::host
