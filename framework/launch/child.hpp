#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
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

/// Once a child has ended: its exit status, or 128 and the signal.
std::optional<int> exit_status(pid_t child);

/// Gives the exit status. If told to stop, it ends the child's group.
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
