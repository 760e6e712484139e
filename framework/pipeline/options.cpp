#include "framework/pipeline/options.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "framework/pipeline/schema.hpp"

namespace emend::host {
namespace {

namespace json = boost::json;

constexpr std::string_view kSourceKeys = R"({
  "path": {"type": ["string", "array"], "minLength": 1, "minItems": 1, "items": {"type": "string", "minLength": 1},
    "description": "A file, a glob, a list of them, or - for standard input."},
  "idPrefix": {"type": "string", "default": "",
    "description": "Put before each session's id, to tell apart sources whose ids clash."},
  "onError": {"enum": ["fail", "skip"], "default": "fail",
    "description": "Whether a bad record stops the run, or is counted and listed."}})";

constexpr std::string_view kFormatKeys = R"({
  "path": {"type": "string", "minLength": 1,
    "description": "The file to write. One that ends in .gz or .zst is compressed."},
  "set": {"enum": ["conversation", "preference", "eval"],
    "description": "The set of examples to write."},
  "split": {"enum": ["train", "test", "heldout", "all"],
    "description": "The side of the split to write. By default heldout for the eval set, else train."},
  "incompatible": {"enum": ["fail", "skip"], "default": "fail",
    "description": "Whether an example that the format refuses fails the export, or is counted."},
  "provenance": {"enum": ["sidecar", "inline", "none"], "default": "sidecar",
    "description": "Where each row's metadata goes: to PATH.provenance, into the row, or nowhere."}})";

json::object own_schema(const Plugin& plugin) {
  if (plugin.about.options_schema == nullptr) return {};
  boost::system::error_code error;
  const json::value schema = json::parse(plugin.about.options_schema, error);
  if (!schema.is_object())
    throw UsageError(plugin.path + ": the options schema of " + plugin.title() +
                     " is not a JSON object");
  return schema.get_object();
}

json::object host_schema(const Plugin& plugin) {
  json::object keys;
  if (plugin.role == Role::kSource) {
    keys = json::parse(kSourceKeys).as_object();
    if ((plugin.source.flags & EMEND_SOURCE_NO_PATH) != 0) keys.erase("path");
  } else if (plugin.role == Role::kFormat) {
    keys = json::parse(kFormatKeys).as_object();
    keys["set"].as_object()["default"] = kSetNames.at(plugin.format.default_set);
  }
  return {{"properties", keys}};
}

}  // namespace

json::object schema_of(const Plugin& plugin) {
  const json::object host = host_schema(plugin);
  json::object schema = own_schema(plugin);
  json::object properties = properties_of(schema);
  for (const auto& [key, property] : properties_of(host)) properties.emplace(key, property);
  schema["properties"] = properties;
  schema.emplace("additionalProperties", false);
  if (properties_of(host).contains("path")) {
    json::value& required = schema["required"];
    (required.is_array() ? required.get_array() : required.emplace_array()).emplace_back("path");
  }
  return schema;
}

ConfiguredStep configure(const json::value& entry, Role role, Registry& registry,
                         const std::string& folder, const std::string& where) {
  static const json::object kEntry =
      json::parse(
          R"({"type": "object", "required": ["use"], "properties": {"use": {"type": "string"}}})")
          .as_object();
  require_valid(entry, kEntry, where, {});
  const Plugin* plugin = nullptr;
  try {
    plugin = &registry.find(role, entry.at("use").get_string());
  } catch (const UsageError& error) {
    throw UsageError(where + ": " + error.what());
  }

  json::object given = with_defaults(entry.get_object(), {});
  given.erase("use");
  require_valid(given, schema_of(*plugin), where, plugin->title());

  // A key that the plugin declares is the plugin's. Only `path` can be both's.
  const json::object own = own_schema(*plugin);
  const json::object host = host_schema(*plugin);
  json::object for_plugin;
  json::object for_host;
  for (const auto& [key, value] : given) {
    const bool is_own = properties_of(own).contains(key) || !properties_of(host).contains(key);
    if (is_own) for_plugin[key] = value;
    if (properties_of(host).contains(key) && (!is_own || key == "path")) for_host[key] = value;
  }
  require_valid(for_host, host, where, plugin->title());
  const Step step{plugin, json::serialize(with_defaults(for_plugin, own)), folder, where};
  const Instance trial(step);
  return {step, with_defaults(for_host, host)};
}

}  // namespace emend::host
