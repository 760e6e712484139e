#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "framework/base/tally.hpp"

namespace emend::host {

struct Totals {
  std::uint64_t sessions = 0;
  std::uint64_t turns = 0;
  std::uint64_t ready_made = 0;
  std::uint64_t replaced = 0;
  /// Examples that passed all policies, by EMEND_SET_* and then by EMEND_SPLIT_*.
  std::array<std::array<std::uint64_t, kSplitNames.size()>, kSetNames.size()> examples{};

  void add(const Totals& more) {
    sessions += more.sessions;
    turns += more.turns;
    ready_made += more.ready_made;
    replaced += more.replaced;
    for (std::size_t set = 0; set < examples.size(); ++set) {
      for (std::size_t side = 0; side < examples[set].size(); ++side)
        examples[set][side] += more.examples[set][side];
    }
  }
};

struct SkippedRecord {
  std::string place;
  std::string problem;
};

/// What became of the sources' records.
struct Report : Totals {
  static constexpr std::size_t kMostListed = 100;

  Counts left_out;  // Turns that reached no set.
  Counts dropped;   // Examples that a policy dropped.
  Counts notes;
  std::uint64_t skipped = 0;
  std::vector<SkippedRecord> first_skipped;
  std::vector<std::string> unknown_holds;  // Ids in the split's `hold` that no session has.
};

}  // namespace emend::host
