#pragma once

#include "framework/base/stop.hpp"

namespace emend::cli {

/// Makes Ctrl-C, SIGTERM and SIGHUP ask the work to stop, so that it can tidy up. Work that has
/// not stopped within a second is cut off. The same signal again ends the process at once.
void catch_signals();

/// From now on the work is not cut off, as stopping it takes more than removing files.
void await_orderly_stop();

const host::StopFlag& interruption();

/// 0 if there has been none.
int caught_signal();

/// If a signal was caught, ends the process as that signal would have, for the shell to see.
void die_of_caught_signal();

}  // namespace emend::cli
