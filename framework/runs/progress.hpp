// A run's `progress.jsonl`, to which the host and the trainer's program both append.
#pragma once

#include <boost/json/value.hpp>
#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

namespace emend::host {

void append_event(const std::filesystem::path& file, const boost::json::object& event);

/// Follows a file that others append to.
class Tail {
 public:
  Tail(std::filesystem::path file, bool from_start);

  /// The lines that have been completed since the last call.
  std::vector<std::string> lines();
  /// What follows the last of them.
  [[nodiscard]] const std::string& unfinished() const { return unfinished_; }
  /// Those lines that are JSON objects.
  std::vector<boost::json::object> events();

 private:
  std::filesystem::path file_;
  std::uint64_t offset_ = 0;
  std::string unfinished_;
};

struct AttemptReport {
  std::size_t number = 0;  // How often a program has been started.
  std::vector<std::string> messages;
};

AttemptReport latest_attempt(const std::filesystem::path& file);

/// The latest `step`, `steps`, `loss` and `testLoss`, and `firstTestLoss`; and the latest attempt's
/// `error` and `artifact`. Each is absent until it has been reported.
boost::json::object latest_progress(const std::filesystem::path& file);

}  // namespace emend::host
