#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "framework/base/file.hpp"
#include "framework/base/stop.hpp"

namespace emend::host {

struct Command {
  std::vector<std::string> arguments;
  std::vector<std::string> variables;  // NAME=VALUE, over this process's own.
  std::filesystem::path folder;
  const File* lock = nullptr;  // The child holds it too, even if this process dies.
};

struct Streams {
  const File* input;  // Null for none.
  const File* output;
  const File* errors;
};

/// Starts a program in a session of its own. The result is its process group too.
pid_t spawn(const Command& command, Streams streams);

/// The end to read from, and the end to write to.
std::pair<File, File> make_pipe();

/// Kills a process group when it is destroyed, and also when this process dies, of whatever cause.
class Tether {
 public:
  /// Made before the group is, so that `tie` cannot fail.
  Tether() : ends_(make_pipe()) {}
  void tie(pid_t group) const;

 private:
  std::pair<File, File> ends_;
};

/// Once a child has ended: its exit status, or 128 and the signal.
std::optional<int> exit_status(pid_t child);

/// Gives the exit status. If told to stop, it ends the child's group. Unless the child holds a
/// lock, its group does not outlive the call.
int run_and_wait(const Command& command, Streams streams, const StopFlag& stop);

struct Captured {
  int status;
  std::string output;  // Standard output and error together, without the last newline.
};

Captured capture(const Command& command, const StopFlag& stop);

/// Sends SIGTERM, and SIGKILL once `has_ended` is true or `grace` has passed.
void end_group(pid_t group, std::chrono::milliseconds grace,
               const std::function<bool()>& has_ended);

inline constexpr std::chrono::milliseconds kGraceAfterInterrupt{700};

}  // namespace emend::host
