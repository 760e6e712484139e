#include "framework/launch/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <thread>
#include <utility>

#include "framework/base/keys.hpp"
#include "framework/base/wording.hpp"

namespace {

using emend::host::File;
using emend::host::make_pipe;
using emend::host::without_keys;
using namespace std::chrono_literals;

constexpr std::size_t kMostOutput = std::size_t{64} << 20;
constexpr std::size_t kKeptErrors = 8192;
constexpr std::size_t kLongestCause = 300;

bool is_open(const File& pipe) { return pipe.descriptor() >= 0; }

void receive(File& pipe, std::string& into) {
  std::array<char, 65536> piece;
  const ssize_t count = ::read(pipe.descriptor(), piece.data(), piece.size());
  if (count > 0) into.append(piece.data(), static_cast<std::size_t>(count));
  if (count == 0 || (count < 0 && errno != EINTR)) pipe = File();
}

/// A child that does not read its input must not end this process.
ssize_t write_without_signal(const File& pipe, std::string_view bytes) {
  sigset_t broken_pipe;
  sigset_t before;
  ::sigemptyset(&broken_pipe);
  ::sigaddset(&broken_pipe, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
  const ssize_t count = ::write(pipe.descriptor(), bytes.data(), bytes.size());
  const int error = errno;
  const timespec at_once{};
  ::sigtimedwait(&broken_pipe, nullptr, &at_once);
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  errno = error;
  return count;
}

}  // namespace

emend_process::emend_process(const emend::host::Command& command) : name_(command.arguments.at(0)) {
  auto [their_input, our_input] = make_pipe();
  auto [our_output, their_output] = make_pipe();
  auto [our_errors, their_errors] = make_pipe();
  child_ = emend::host::spawn(command, {&their_input, &their_output, &their_errors});
  tether_.tie(child_);
  input_ = std::move(our_input);
  output_ = std::move(our_output);
  errors_ = std::move(our_errors);
  ::fcntl(input_.descriptor(), F_SETFL, O_NONBLOCK);
}

emend_process::~emend_process() {
  emend::host::end_group(child_, emend::host::kGraceAfterInterrupt, [this] { return has_ended(); });
  while (!has_ended()) std::this_thread::sleep_for(1ms);
}

emend_process::Response emend_process::exchange(std::string_view input, bool until_exit,
                                                std::chrono::milliseconds timeout,
                                                const emend::host::StopFlag& stop) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  for (;;) {
    stop.throw_if_requested();
    if (until_exit && input.empty()) input_ = File();
    if (const std::size_t end = until_exit ? std::string::npos : received_.find('\n');
        end != std::string::npos) {
      std::string line = received_.substr(0, end);
      received_.erase(0, end + 1);
      return {without_keys(std::move(line)), {}};
    }
    if (received_.size() > kMostOutput)
      return {{}, name_ + " printed more than the limit of 64 MiB"};
    if (timeout > 0ms && std::chrono::steady_clock::now() > deadline)
      return {{}, name_ + " timed out"};
    // Asked before the last look at the pipes, which its own children may keep open.
    const bool had_ended = has_ended();
    if (move_bytes(input) || !had_ended) continue;
    return until_exit && status_ == 0 ? Response{without_keys(std::move(received_)), {}}
                                      : Response{{}, describe_end()};
  }
}

/// False if nothing happened for a moment.
bool emend_process::move_bytes(std::string_view& input) {
  if (!is_open(output_) && !is_open(errors_)) {
    if (!status_) std::this_thread::sleep_for(200us);
    return false;
  }
  std::array<pollfd, 3> pipes{{{input.empty() ? -1 : input_.descriptor(), POLLOUT, 0},
                               {output_.descriptor(), POLLIN, 0},
                               {errors_.descriptor(), POLLIN, 0}}};
  if (::poll(pipes.data(), pipes.size(), 20) <= 0) return false;
  if (pipes[0].revents != 0) {
    const ssize_t count = write_without_signal(input_, input);
    input.remove_prefix(count >= 0       ? static_cast<std::size_t>(count)
                        : errno == EPIPE ? input.size()
                                         : 0);
  }
  if (pipes[1].revents != 0) receive(output_, received_);
  if (pipes[2].revents != 0) receive(errors_, last_errors_);
  if (last_errors_.size() > 2 * kKeptErrors) {
    last_errors_ = without_keys(std::move(last_errors_));  // Before a key can be cut in two.
    last_errors_.erase(0, last_errors_.size() - std::min(last_errors_.size(), kKeptErrors));
  }
  return true;
}

bool emend_process::has_ended() {
  if (!status_) status_ = emend::host::exit_status(child_);
  return status_.has_value();
}

std::string emend_process::describe_end() const {
  const std::string cause = emend::host::last_line(without_keys(last_errors_), kLongestCause);
  return name_ + " ended with status " + std::to_string(status_.value_or(0)) +
         (cause.empty() ? "" : ": " + cause);
}
