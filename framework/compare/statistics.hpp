#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>

namespace emend::host {

/// The mean of B less A, with its 95% interval. All but the counts are NaN without pairs.
struct Difference {
  double a;
  double b;
  double mean;
  double standard_error;  // NaN for one session.
  double low;
  double high;
  std::uint64_t pairs;
  std::uint64_t sessions;
  std::uint64_t dropped;
};

/// Scores of the same cases under two targets. Cases of one session are not independent, so the
/// interval is the t interval clustered by session. It is at least 3/C either side for C sessions,
/// as that many can agree by chance.
class PairedScores {
 public:
  void add(const std::string& session, double a, double b);
  void drop() { ++dropped_; }

  [[nodiscard]] Difference difference() const;

 private:
  struct Cluster {
    double sum = 0;
    double size = 0;
  };

  std::unordered_map<std::string, Cluster> clusters_;
  double sum_a_ = 0;
  double sum_b_ = 0;
  std::uint64_t pairs_ = 0;
  std::uint64_t dropped_ = 0;
};

/// About how many sessions in all would put the interval above `threshold` four times in five, if
/// the difference is what it seems. None if it seems not to be above.
std::optional<std::uint64_t> sessions_needed(const Difference& difference, double threshold);

struct Interval {
  double low;
  double high;
};

/// The 95% Wilson interval of a rate.
Interval wilson(std::uint64_t hits, std::uint64_t tries);

}  // namespace emend::host
