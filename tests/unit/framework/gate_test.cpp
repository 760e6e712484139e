#include "framework/compare/gate.hpp"

#include <array>
#include <cmath>
#include <random>

#include "tests/unit/testing.hpp"

namespace {

using namespace emend::host;

bool is_near(double value, double expected) { return std::abs(value - expected) < 1e-6; }

/// Pass-or-fail turns whose chance of passing B shifts together within each session.
Difference simulate(std::mt19937_64& random, int sessions, double gain, bool clustered = true) {
  const auto uniform = [&random] { return std::ldexp(static_cast<double>(random() >> 11), -53); };
  PairedScores scores;
  for (int session = 0, turns = 0; session < sessions; ++session) {
    const double shift = 0.8 * (uniform() - 0.5);
    for (auto left = 1 + random() % 12; left > 0; --left) {
      const bool a = uniform() < 0.5 - shift;
      const bool b = uniform() < 0.5 + shift + gain;
      scores.add(std::to_string(clustered ? session : ++turns), a ? 1 : 0, b ? 1 : 0);
    }
  }
  return scores.difference();
}

double share_accepted(int sessions, double gain, bool clustered = true) {
  constexpr int kCandidates = 2000;
  std::mt19937_64 random(1);
  int accepted = 0;
  for (int i = 0; i < kCandidates; ++i) {
    accepted +=
        judge({{"grader", 0, true}}, {{"grader", simulate(random, sessions, gain, clustered)}})
                .accepted
            ? 1
            : 0;
  }
  return static_cast<double>(accepted) / kCandidates;
}

}  // namespace

// The expected figures are those of statsmodels and SciPy.
TEST_CASE("the interval is the t interval clustered by session") {
  constexpr std::array kA{0, 0, 0, 1, 1, 0, 0, 1, 1, 0, 1, 0};
  constexpr std::array kB{1, 1, 1, 1, 1, 1, 1, 0, 1, 1, 1, 0};
  constexpr std::array kSessions{1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6};
  PairedScores clustered;
  PairedScores independent;
  for (std::size_t i = 0; i < kA.size(); ++i) {
    clustered.add(std::to_string(kSessions[i]), kA[i], kB[i]);
    independent.add(std::to_string(i), kA[i], kB[i]);
  }

  CHECK(is_near(clustered.difference().mean, 0.416667));
  CHECK(is_near(clustered.difference().standard_error, 0.268957));
  CHECK(is_near(clustered.difference().low, -0.274710));
  CHECK(is_near(clustered.difference().high, 1.108043));
  CHECK(is_near(independent.difference().low, -0.008115));
  CHECK(is_near(independent.difference().high, 0.841448));
}

TEST_CASE("the Wilson interval and the sessions needed agree with SciPy") {
  CHECK(is_near(wilson(10, 12).low, 0.551969));
  CHECK(is_near(wilson(10, 12).high, 0.953035));
  CHECK(sessions_needed({.mean = 0.05, .standard_error = std::sqrt(0.2 / 100), .sessions = 100},
                        0) == 628U);
}

TEST_CASE("sessions that all agree still leave an interval") {
  PairedScores scores;
  for (int session = 0; session < 30; ++session) scores.add(std::to_string(session), 0.5, 0.55);

  const Verdict verdict = judge({{"grader", 0, true}}, {{"grader", scores.difference()}});

  CHECK(is_near(scores.difference().low, -0.05));
  CHECK_FALSE(verdict.accepted);
  CHECK(verdict.more_sessions >= 30U);
}

TEST_CASE("with correlated turns and no true difference, at most 5% of candidates are accepted") {
  const int sessions = GENERATE(10, 30, 100);

  CHECK(share_accepted(sessions, 0) <= 0.05);
}

TEST_CASE("that simulation would catch a gate that took turns for independent") {
  CHECK(share_accepted(100, 0, false) > 0.10);
}

TEST_CASE("a true gain is accepted") { CHECK(share_accepted(100, 0.25) > 0.9); }
