#include "framework/compare/gate.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "framework/base/wording.hpp"

namespace emend::host {
namespace {

constexpr std::uint64_t kFewestSessions = 10;

struct Finding {
  bool is_met;
  std::string words;
  std::optional<std::uint64_t> more_sessions;
};

Finding examine(const Requirement& requirement, const Difference& difference) {
  const std::string& name = requirement.grader;
  if (difference.dropped * 10 > difference.pairs + difference.dropped) {
    return {false,
            fmt::format("{} of the {} for {} were dropped, which is over a tenth",
                        grouped(difference.dropped),
                        counted(difference.pairs + difference.dropped, "pair"), name),
            {}};
  }
  if (difference.pairs == 0) return {false, name + " applies to none of the cases", {}};

  std::optional<std::uint64_t> more = sessions_needed(difference, requirement.threshold);
  if (more)
    more = std::max({*more, kFewestSessions, difference.sessions + 1}) - difference.sessions;
  if (difference.sessions < kFewestSessions) {
    return {false,
            fmt::format("{} rests on {}, and needs at least {}", name,
                        counted(difference.sessions, "session"), kFewestSessions),
            more.value_or(kFewestSessions - difference.sessions)};
  }
  const std::string aim = requirement.is_improvement
                              ? "better"
                              : fmt::format("no more than {} worse", -requirement.threshold + 0.0);
  const std::string figures = ", at " + spell(difference);
  if (difference.low > requirement.threshold) return {true, name + " is " + aim + figures, {}};
  if (difference.high < 0) return {false, name + " is worse" + figures, more};
  return {false, name + " is not shown to be " + aim + figures, more};
}

}  // namespace

std::string spell(const Difference& difference) {
  return fmt::format("{:+.3f} ({:+.3f} to {:+.3f})", difference.mean,
                     std::max(difference.low, -1.0), std::min(difference.high, 1.0));
}

Verdict judge(const std::vector<Requirement>& rule,
              const std::map<std::string, Difference>& differences) {
  if (rule.empty()) return {false, {"the evaluation was made without an \"accept\" rule"}, {}};
  std::vector<Finding> findings;
  for (const Requirement& requirement : rule) {
    const auto found = differences.find(requirement.grader);
    findings.push_back(
        found != differences.end()
            ? examine(requirement, found->second)
            : Finding{
                  false, requirement.grader + " is not the same grader in both evaluations", {}});
  }
  Verdict verdict{std::ranges::all_of(findings, &Finding::is_met), {}, {}};
  bool more_would_do = true;
  for (const Finding& finding : findings) {
    if (finding.is_met != verdict.accepted) continue;
    verdict.reasons.push_back(finding.words);
    verdict.more_sessions = std::max(verdict.more_sessions, finding.more_sessions);
    more_would_do &= finding.more_sessions.has_value();
  }
  if (!more_would_do) verdict.more_sessions.reset();
  return verdict;
}

}  // namespace emend::host
