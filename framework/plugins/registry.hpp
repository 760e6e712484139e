#pragma once

#include <deque>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "emend/types.hpp"

namespace emend::host {

enum class Role { kSource, kPolicy, kFormat, kTrainer, kGrader, kTarget };

std::string role_name(Role role);

/// A loaded plugin. Of the tables, only its own role's is filled.
struct Plugin {
  Role role;
  std::string name;
  std::string path;
  emend_plugin about;
  emend_source source;
  emend_policy policy;
  emend_format format;
  emend_trainer trainer;
  emend_grader grader;
  emend_target target;

  /// As in `policy "feedback"`.
  [[nodiscard]] std::string title() const;
};

/// Finds and loads plugins. Its errors are `UsageError`s.
class Registry {
 public:
  /// Looks in the installation and in `EMEND_PLUGIN_PATH`.
  Registry();

  /// A further folder to look in, or a library to load now.
  void add(const std::filesystem::path& place);

  /// Tries the file `ROLE-NAME.so`, and opens all the others only if there is none.
  const Plugin& find(Role role, std::string_view name);
  /// By role, then by name.
  std::vector<const Plugin*> all();

 private:
  void load(const std::filesystem::path& library);
  void enrol(const emend_plugin* described, const std::string& path);
  [[nodiscard]] const Plugin* loaded(Role role, std::string_view name) const;

  std::vector<std::filesystem::path> folders_;
  std::set<std::filesystem::path> libraries_;
  std::deque<Plugin> plugins_;
};

}  // namespace emend::host
