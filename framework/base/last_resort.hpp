#pragma once

#include <functional>
#include <list>
#include <mutex>
#include <utility>

namespace emend::host {

/// Tidying that must be done even if the process ends without unwinding, as it does when work that
/// was told to stop goes on. It then runs on another thread.
class LastResort {
 public:
  explicit LastResort(std::function<void()> tidy) {
    const auto held = put_off();
    own_ = all().insert(all().end(), std::move(tidy));
  }
  LastResort(const LastResort&) = delete;
  LastResort& operator=(const LastResort&) = delete;
  ~LastResort() {
    const auto held = put_off();
    all().erase(own_);
  }

  /// Hold it while changing what the tidying reads, or through steps that belong together.
  [[nodiscard]] static std::unique_lock<std::mutex> put_off() {
    static std::mutex mutex;
    return std::unique_lock(mutex);
  }

  /// The process must end next: from here on, `put_off` waits for ever.
  static void tidy_all() {
    put_off().release();
    for (const auto& tidy : all()) tidy();
  }

 private:
  using List = std::list<std::function<void()>>;

  static List& all() {
    static List list;
    return list;
  }

  List::iterator own_;
};

}  // namespace emend::host
