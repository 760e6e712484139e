#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "emend/types.hpp"

namespace emend::host {

struct SampleRule {
  std::optional<std::uint64_t> limit;
  std::string by = "tags";
  std::uint64_t seed = 0;
};

/// Picks a stratified sample that depends on the examples' ids and the seed, not on their order.
/// Each example draws a lot by hash, and the lowest lots of each stratum are selected.
class Sampler {
 public:
  struct Candidate {
    std::string stratum;
    std::uint64_t lot;
  };

  struct Stratum {
    std::uint64_t candidates = 0;
    std::uint64_t selected = 0;
    std::vector<std::uint64_t> lots;  // Until `draw`.
    std::uint64_t highest_selected = UINT64_MAX;
  };

  explicit Sampler(SampleRule rule) : rule_(std::move(rule)) {}

  /// Safe from several threads, as `selects` is.
  [[nodiscard]] Candidate candidate(const Example& example) const;
  void add(const Candidate& candidate);
  void clear() { strata_.clear(); }

  /// Call it once all candidates have been added.
  void draw();
  [[nodiscard]] bool selects(const Example& example) const;
  [[nodiscard]] const std::map<std::string, Stratum>& strata() const { return strata_; }

 private:
  void apportion(std::uint64_t limit, std::uint64_t total);

  SampleRule rule_;
  std::map<std::string, Stratum> strata_;
};

}  // namespace emend::host
