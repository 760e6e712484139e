#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "framework/engine/engine.hpp"

namespace emend::host {

/// Lengths fall into bands that double: under 64, under 128, and so on.
inline constexpr std::size_t kLengthBands = 12;
std::size_t band_of(std::uint64_t length);
/// The least length in the band.
std::uint64_t start_of_band(std::size_t band);
/// Such as "64-127", or for the last "65536+".
std::string name_of_band(std::size_t band);

/// Absent if the example names none.
Text model_of(const Example& example);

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
  [[nodiscard]] std::array<std::uint64_t, kLengthBands> histogram() const;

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

struct PolicySummary {
  std::string name;
  Counts dropped;
  std::array<std::uint64_t, kSetNames.size()> dropped_by_set{};
  Lengths lengths;  // Of the input and the expected output of what it dropped.
  std::uint64_t rewritten = 0;
};

struct Summary : Report {
  std::array<SetSummary, kSetNames.size()> sets;
  std::vector<PolicySummary> policies;  // In order, without one that only sorts.
};

Summary summarise(const Pipeline& pipeline, const RunOptions& options);

}  // namespace emend::host
