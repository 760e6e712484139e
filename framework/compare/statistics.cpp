#include "framework/compare/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <limits>

namespace emend::host {
namespace {

constexpr double kZ975 = 1.959963984540054;
constexpr double kZ80 = 0.8416212335729143;
constexpr double kRuleOfThree = 3;
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

}  // namespace

void PairedScores::add(const std::string& session, double a, double b) {
  Cluster& cluster = clusters_[session];
  cluster.sum += b - a;
  ++cluster.size;
  sum_a_ += a;
  sum_b_ += b;
  ++pairs_;
}

Difference PairedScores::difference() const {
  if (pairs_ == 0) return {kNaN, kNaN, kNaN, kNaN, kNaN, kNaN, 0, 0, dropped_};
  const auto pairs = static_cast<double>(pairs_);
  const auto sessions = static_cast<double>(clusters_.size());
  const double mean = (sum_b_ - sum_a_) / pairs;
  double error = kNaN;
  double half_width = kRuleOfThree / sessions;
  if (sessions > 1) {
    double squares = 0;
    for (const auto& [session, cluster] : clusters_)
      squares += std::pow(cluster.sum - cluster.size * mean, 2);
    error = std::sqrt(sessions / (sessions - 1) * squares) / pairs;
    half_width =
        std::max(half_width, error * quantile(boost::math::students_t(sessions - 1), 0.975));
  }
  return {sum_a_ / pairs, sum_b_ / pairs,   mean,    error, mean - half_width, mean + half_width,
          pairs_,         clusters_.size(), dropped_};
}

std::optional<std::uint64_t> sessions_needed(const Difference& difference, double threshold) {
  const double lead = difference.mean - threshold;
  if (!(lead > 1e-9)) return std::nullopt;
  const double for_power = static_cast<double>(difference.sessions) *
                           std::pow((kZ975 + kZ80) * difference.standard_error / lead, 2);
  return static_cast<std::uint64_t>(
      std::min(1e15, std::floor(std::fmax(for_power, kRuleOfThree / lead)) + 1));
}

Interval wilson(std::uint64_t hits, std::uint64_t tries) {
  const auto n = static_cast<double>(tries);
  const double rate = static_cast<double>(hits) / n;
  const double pull = kZ975 * kZ975 / n;
  const double half_width = kZ975 * std::sqrt(rate * (1 - rate) / n + pull / (4 * n));
  return {(rate + pull / 2 - half_width) / (1 + pull), (rate + pull / 2 + half_width) / (1 + pull)};
}

}  // namespace emend::host
