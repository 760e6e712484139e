#include "framework/plugins/registry.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>
#include <sstream>
#include <tuple>

#include "framework/base/wording.hpp"
#include "framework/plugins/libraries.hpp"
#include "framework/plugins/services.hpp"

namespace emend::host {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 6> kRoleIds{EMEND_SOURCE_ROLE, EMEND_POLICY_ROLE,
                                                   EMEND_FORMAT_ROLE, EMEND_TRAINER_ROLE,
                                                   EMEND_GRADER_ROLE, EMEND_TARGET_ROLE};
constexpr std::array kRoleWords{"source", "policy", "format", "trainer", "grader", "target"};

struct NameInUse : UsageError {
  using UsageError::UsageError;
};

bool is_plugin_name(std::string_view name) {
  return !name.empty() &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
}

/// Copies the role's table, and says whether it has all that the role needs.
bool take_table(Plugin& plugin) {
  if (plugin.about.table == nullptr) return false;
  switch (plugin.role) {
    case Role::kSource:
      plugin.source = copy_sized<emend_source>(plugin.about.table);
      return plugin.source.convert != nullptr &&
             ((plugin.source.flags & (EMEND_SOURCE_NO_PATH | EMEND_SOURCE_RAW_RECORDS)) == 0 ||
              plugin.source.read != nullptr);
    case Role::kPolicy:
      plugin.policy = copy_sized<emend_policy>(plugin.about.table);
      if (plugin.policy.note != nullptr)
        return plugin.policy.gather != nullptr && plugin.policy.apply != nullptr;
      return plugin.policy.sort != nullptr || plugin.policy.apply != nullptr;
    case Role::kFormat:
      plugin.format = copy_sized<emend_format>(plugin.about.table);
      return plugin.format.encode != nullptr && plugin.format.default_set <= EMEND_SET_EVAL;
    case Role::kGrader:
      plugin.grader = copy_sized<emend_grader>(plugin.about.table);
      return plugin.grader.grade != nullptr;
    case Role::kTarget:
      plugin.target = copy_sized<emend_target>(plugin.about.table);
      return plugin.target.answer != nullptr;
    case Role::kTrainer: {
      const emend_trainer& table = plugin.trainer = copy_sized<emend_trainer>(plugin.about.table);
      const bool follows =
          table.poll != nullptr && table.cancel != nullptr && table.fetch != nullptr;
      return table.submit != nullptr && (follows || (table.flags & EMEND_TRAINER_PROGRAM) != 0);
    }
  }
  return false;
}

}  // namespace

std::string role_name(Role role) { return kRoleWords.at(static_cast<std::size_t>(role)); }

std::string Plugin::title() const { return role_name(role) + " " + quote(name); }

Registry::Registry() : folders_{installation_folder() / "plugins"} {
  const char* variable = std::getenv("EMEND_PLUGIN_PATH");
  std::istringstream places(variable != nullptr ? variable : "");
  // Unlike in PATH, an empty entry does not stand for the working folder.
  for (std::string place; std::getline(places, place, ':');) {
    if (!place.empty() && fs::exists(place)) add(place);
  }
}

void Registry::add(const fs::path& place) {
  if (!fs::exists(place)) throw UsageError(place.string() + ": no such file or folder");
  if (fs::is_directory(place)) {
    folders_.push_back(place);
  } else {
    load(place);
  }
}

void Registry::load(const fs::path& library) {
  const fs::path path = fs::canonical(library);
  if (!libraries_.insert(path).second) return;
  const emend_library contents = open_library(path);
  for (const emend_plugin* described : std::span(contents.plugins, contents.plugin_count))
    enrol(described, path);
}

void Registry::enrol(const emend_plugin* described, const std::string& path) {
  Plugin plugin{};
  plugin.about = copy_sized<emend_plugin>(described);
  plugin.path = path;
  for (const char** text :
       {&plugin.about.role, &plugin.about.name, &plugin.about.version, &plugin.about.summary}) {
    if (*text == nullptr) *text = "";
  }
  plugin.name = plugin.about.name;
  if (!is_plugin_name(plugin.name))
    throw UsageError(path + ": the plugin name " + quote(plugin.name) + " is not snake_case");

  const auto* role = std::ranges::find(kRoleIds, plugin.about.role);
  if (role == kRoleIds.end()) {
    spdlog::warn("{}: passing over {}, as this emend has no role {}", path, quote(plugin.name),
                 quote(plugin.about.role));
    return;
  }
  plugin.role = static_cast<Role>(role - kRoleIds.begin());
  if (!take_table(plugin))
    throw UsageError(path + ": " + plugin.title() + " lacks a function that its role needs");
  if (const Plugin* other = loaded(plugin.role, plugin.name)) {
    throw NameInUse(plugin.title() + " is in both " + other->path + " and " + path +
                    "; rename or remove one");
  }
  plugins_.push_back(plugin);
}

const Plugin* Registry::loaded(Role role, std::string_view name) const {
  const auto found = std::ranges::find_if(
      plugins_, [&](const Plugin& known) { return known.role == role && known.name == name; });
  return found != plugins_.end() ? &*found : nullptr;
}

const Plugin& Registry::find(Role role, std::string_view name) {
  for (const fs::path& folder : folders_) {
    const fs::path library = folder / (role_name(role) + "-" + std::string(name) + ".so");
    if (is_plugin_name(name) && fs::exists(library)) load(library);
  }
  if (const Plugin* plugin = loaded(role, name)) return *plugin;

  std::vector<std::string> names;
  for (const Plugin* plugin : all()) {
    if (plugin->role != role) continue;
    if (plugin->name == name) return *plugin;
    names.push_back(plugin->name);
  }
  throw UsageError("unknown " + role_name(role) + " " + quote(name) +
                   "\n  available: " + join(names) + did_you_mean(name, names));
}

std::vector<const Plugin*> Registry::all() {
  for (const fs::path& folder : folders_) {
    std::error_code unreadable;
    std::set<fs::path> libraries;
    for (const fs::path& file : fs::directory_iterator(folder, unreadable)) {
      if (file.extension() == ".so") libraries.insert(file);
    }
    if (unreadable)
      spdlog::warn("{}: cannot look for plugins: {}", folder.string(), unreadable.message());
    for (const fs::path& library : libraries) {
      try {
        load(library);
      } catch (const NameInUse&) {
        throw;
      } catch (const std::exception& error) {
        spdlog::warn("{}", error.what());  // One broken library should not hide the others.
      }
    }
  }
  std::vector<const Plugin*> sorted;
  for (const Plugin& plugin : plugins_) sorted.push_back(&plugin);
  std::ranges::sort(sorted, [](const Plugin* a, const Plugin* b) {
    return std::tie(a->role, a->name) < std::tie(b->role, b->name);
  });
  return sorted;
}

}  // namespace emend::host
