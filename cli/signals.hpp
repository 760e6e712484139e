#pragma once

#include "framework/base/stop.hpp"

namespace emend::cli {

/// Makes Ctrl-C, SIGTERM and SIGHUP ask the work to stop, so that it can tidy up. The same signal
/// again ends the process at once.
void catch_signals();

const host::StopFlag& interruption();

/// 0 if there has been none.
int caught_signal();

/// If a signal was caught, ends the process as that signal would have, for the shell to see.
void die_of_caught_signal();

}  // namespace emend::cli
