#include "support/user_program.hpp"

#include <unistd.h>

#include <fstream>
#include <set>
#include <sstream>

namespace emend::support {

namespace fs = std::filesystem;

std::string identity_of(const fs::path& path) {
  constexpr std::uintmax_t kLargestToRead = std::uintmax_t{1} << 20;
  std::ostringstream identity;
  if (fs::is_directory(path)) {
    for (const fs::path& entry : std::set<fs::path>(fs::directory_iterator(path), {})) {
      if (fs::is_regular_file(entry)) identity << entry.filename() << identity_of(entry);
    }
  } else if (fs::file_size(path) <= kLargestToRead) {
    identity << std::ifstream(path, std::ios::binary).rdbuf();
    identity.clear();  // An empty file counts as a failure.
  } else {
    identity << fs::file_size(path) << ' ' << fs::last_write_time(path).time_since_epoch().count();
  }
  return identity.str();
}

UserProgram::UserProgram(const Setup& setup) : timeout_(timeout_of(setup.options)) {
  for (const Json argument : setup.options["argv"]) program_.arguments.push_back(argument.string());
  program_.folder = setup.folder;
}

void UserProgram::describe(Traits& traits, const Call& call) const {
  // Other files may be the program's own logs, which change with every call.
  const std::set<fs::path> script_endings{".py",  ".sh",  ".js", ".mjs", ".ts", ".rb", ".pl",
                                          ".php", ".jar", ".jq", ".awk", ".R",  ".lua"};
  std::string identity;
  for (const std::string& argument : program_.arguments) {
    const fs::path path = fs::path(program_.folder) / argument;
    std::error_code not_a_path;
    if (fs::is_regular_file(path, not_a_path) &&
        (script_endings.contains(path.extension()) || ::access(path.c_str(), X_OK) == 0)) {
      identity += identity_of(path);
    }
  }
  traits.identity = call.keep_bytes(identity);
  traits.batch_size = 1;
  traits.concurrency = 4;
}

}  // namespace emend::support
