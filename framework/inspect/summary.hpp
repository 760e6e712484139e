#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>

#include "framework/engine/engine.hpp"

namespace emend::host {

/// Whole numbers, such as lengths in characters.
class Lengths {
 public:
  struct Quantiles {
    std::uint64_t min = 0;
    std::uint64_t median = 0;
    std::uint64_t p95 = 0;
    std::uint64_t max = 0;
  };

  void add(std::uint64_t length) { ++counts_[length]; }
  /// By nearest rank. All zero if there are no lengths.
  [[nodiscard]] Quantiles quantiles() const;

 private:
  std::unordered_map<std::uint64_t, std::uint64_t> counts_;
};

struct SetSummary {
  using CountsByName = std::map<std::string, std::uint64_t, std::less<>>;

  std::uint64_t examples = 0;
  CountsByName tags;
  CountsByName models;
  Lengths inputs;
  Lengths outputs;  // Of the examples that expect one.
};

struct Summary : Report {
  std::array<SetSummary, kSetNames.size()> sets;
};

Summary summarise(const Pipeline& pipeline, const RunOptions& options);

}  // namespace emend::host
