#pragma once

#include <map>
#include <string>
#include <vector>

#include "framework/compare/gate.hpp"
#include "framework/evals/evaluation.hpp"

namespace emend::host {

struct GraderComparison {
  std::string name;
  Difference overall;
  std::map<std::string, Difference> by_tag;
};

/// A case on which one grader scored B otherwise than A.
struct Change {
  std::string id;
  std::string grader;
  double a;
  double b;
};

struct Comparison {
  Evaluation a;
  Evaluation b;
  std::uint64_t cases = 0;
  std::vector<Requirement> rule;
  std::vector<GraderComparison> graders;
  std::vector<Change> worse;  // The largest change first, as in the next.
  std::vector<Change> better;
  Verdict verdict;

  /// The verdict in plain words.
  [[nodiscard]] std::string sentence() const;
  [[nodiscard]] boost::json::object to_json() const;
};

/// Compares B with A, under B's rule. Unless `common`, they must have the same cases and graders.
Comparison compare(Evaluation a, Evaluation b, bool common);

}  // namespace emend::host
