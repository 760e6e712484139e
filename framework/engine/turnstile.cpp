#include "framework/engine/turnstile.hpp"

#include <thread>
#include <utility>

namespace emend::host {

void Turnstile::await(std::size_t number) {
  // The wait is usually shorter than going to sleep and being woken would be.
  constexpr int kYieldsBeforeSleep = 500;
  for (int i = 0; i < kYieldsBeforeSleep; ++i) {
    if (turn_ == number) return;
    std::this_thread::yield();
  }
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return turn_ == number || failure_; });
  if (failure_) throw Stopped();
}

void Turnstile::pass() {
  const std::lock_guard lock(mutex_);
  ++turn_;
  changed_.notify_all();
}

void Turnstile::fail(std::exception_ptr failure) {
  const std::lock_guard lock(mutex_);
  if (!failure_) failure_ = std::move(failure);
  stop_->request();
  changed_.notify_all();
}

void Turnstile::rethrow_failure() const {
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace emend::host
