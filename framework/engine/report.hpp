#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "framework/base/tally.hpp"

namespace emend::host {

/// Turns by their latest feedback of each kind.
struct FeedbackFound {
  std::uint64_t positive = 0;
  std::uint64_t negative = 0;
  std::uint64_t numeric = 0;
  std::uint64_t edited = 0;
  std::uint64_t lost = 0;

  void add(const FeedbackFound& more) {
    positive += more.positive;
    negative += more.negative;
    numeric += more.numeric;
    edited += more.edited;
    lost += more.lost;
  }
};

struct Totals {
  std::uint64_t sessions = 0;
  std::uint64_t turns = 0;
  std::uint64_t ready_made = 0;
  std::uint64_t replaced = 0;
  FeedbackFound feedback;
  /// Examples that passed all policies, by EMEND_SET_* and then by EMEND_SPLIT_*.
  std::array<std::array<std::uint64_t, kSplitNames.size()>, kSetNames.size()> examples{};

  void add(const Totals& more) {
    sessions += more.sessions;
    turns += more.turns;
    ready_made += more.ready_made;
    replaced += more.replaced;
    feedback.add(more.feedback);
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
  std::vector<std::string> torn_ends;      // Their places.
  std::vector<std::string> unknown_holds;  // Ids in the split's `hold` that no session has.
};

}  // namespace emend::host
