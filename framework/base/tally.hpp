#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "emend/types.hpp"

namespace emend::host {

struct Count {
  std::string description;
  std::uint64_t amount = 0;
};

/// By reason code.
using Counts = std::map<std::string, Count, std::less<>>;

inline void add_count(Counts& counts, const Reason& reason, std::uint64_t amount) {
  Count& count = counts[reason.code];
  if (count.amount == 0 && reason.description != nullptr) count.description = reason.description;
  count.amount += amount;
}

/// Counts one batch's reasons by their addresses, which is quicker than by their codes.
class Tally {
 public:
  void add(const Reason& reason, std::uint64_t amount = 1) {
    for (auto& [known, sum] : sums_) {
      if (known != &reason) continue;
      sum += amount;
      return;
    }
    if (amount > 0) sums_.emplace_back(&reason, amount);
  }

  void add_to(Counts& counts) const {
    for (const auto& [reason, sum] : sums_) add_count(counts, *reason, sum);
  }

  void clear() { sums_.clear(); }

 private:
  std::vector<std::pair<const Reason*, std::uint64_t>> sums_;
};

}  // namespace emend::host
