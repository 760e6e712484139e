// A pipeline's `evaluate` section, checked.
#pragma once

#include <boost/json/value.hpp>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "framework/pipeline/pipeline.hpp"

namespace emend::host {

/// A target or a grader, with how it wants to be called.
struct Participant {
  std::string name;
  Step step;
  std::size_t batch_size = 1;
  std::size_t concurrency = 1;
  /// All that decides its results, and nothing else: `{use, version, options, identity, ...}`.
  boost::json::object record;

  std::vector<std::string> watched;  // Files that it may read, or write.

  /// A new instance, prepared.
  [[nodiscard]] std::unique_ptr<Instance> start() const;
};

struct TargetSetup : Participant {
  std::optional<std::string> system;
  bool keeps_steps = true;
};

struct GraderSetup : Participant {
  std::optional<TargetSetup> judge;
};

class EvaluationSetup {
 public:
  /// Checks all that can be checked without keys or runs. Throws `UsageError`.
  explicit EvaluationSetup(const Pipeline& pipeline);

  /// An empty name will do if there is only one. These two need the keys and the runs.
  [[nodiscard]] TargetSetup target(const std::string& name) const;
  /// All of them if `name` is empty.
  [[nodiscard]] std::vector<GraderSetup> graders(const std::string& name = {}) const;

  [[nodiscard]] std::size_t repeats() const {
    return section_.at("repeats").to_number<std::size_t>();
  }
  [[nodiscard]] const boost::json::object& accept() const { return accept_; }

 private:
  [[nodiscard]] TargetSetup set_up_target(const std::string& name, const boost::json::value& entry,
                                          const std::string& where) const;

  const Pipeline* pipeline_;
  std::string where_;
  boost::json::object section_;
  boost::json::object accept_;
  std::vector<std::string> grader_names_;
};

}  // namespace emend::host
