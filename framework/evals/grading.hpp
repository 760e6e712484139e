#pragma once

#include <functional>
#include <string>
#include <vector>

#include "framework/evals/workers.hpp"

namespace emend::host {

struct Grade {
  std::uint64_t outcome = EMEND_GRADE_NOT_APPLICABLE;
  double score = 0;
  std::string note;
};

/// The reply to grade for an attempt, or null to pass it over. Called from several threads.
using ReplyFor = std::function<const Message*(const Attempt&, const Call&)>;

/// A grade for each attempt.
std::vector<Grade> grade_all(const CaseFile& cases, const GraderSetup& grader,
                             const ReplyFor& reply_for);

}  // namespace emend::host
