#include "cli/signals.hpp"

#include <atomic>
#include <csignal>

namespace emend::cli {
namespace {

constinit host::StopFlag interrupted;
constinit std::atomic<int> caught = 0;

void on_signal(int number) {
  caught = number;
  interrupted.request();
}

}  // namespace

void catch_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    ::sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // As under nohup.
    action.sa_handler = on_signal;
    action.sa_flags = static_cast<int>(SA_RESETHAND);
    ::sigaction(number, &action, nullptr);
  }
  (void)std::signal(SIGXFSZ, SIG_IGN);  // Past a file size limit, a write fails like any other.
}

const host::StopFlag& interruption() { return interrupted; }

int caught_signal() { return caught; }

void die_of_caught_signal() {
  if (caught != 0) (void)std::raise(caught);
}

}  // namespace emend::cli
