// Applies a reviewer's fixes over what a source gave.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "emend/call.hpp"
#include "framework/reviews/change.hpp"

namespace emend::host {

class Reviews;

enum class Exclusion : std::uint8_t { kNone, kExample, kSession };

/// What all the changes to one turn, or one ready-made example, come to.
struct ReviewState {
  Fields fixed = 0;
  Fields stale = 0;
  Exclusion excluded = Exclusion::kNone;
  bool approved = false;

  [[nodiscard]] bool has(Field field) const { return (fixed & bit(field)) != 0; }
  [[nodiscard]] bool is_reviewed() const {
    return fixed != 0 || approved || excluded != Exclusion::kNone;
  }
};

struct Review : ReviewState {
  Output expected{};
  Output rejected{};
  const emend_json* rubric = nullptr;
  const emend_json* tags = nullptr;
  MessageList inherited{};  // With a new input: what the turn's history is without it.
};

/// A copy with its fixes, and a review for each turn or for the example. It lives in the `Call`.
struct Fixed {
  const Session* session;
  const Example* example;
  std::span<const Review> reviews;
};

Fixed apply_fixes(const Session& session, const Reviews& reviews, const Call& call);
Fixed apply_fixes(const Example& ready_made, const Reviews& reviews, const Call& call);

/// Both are there, and differ.
bool is_a_pair(const Output& expected, const Output& rejected);

/// Brings a new `rejectedOutput` into the sets that a policy has chosen for its turn, and takes
/// an excluded reply out of its pair. `winner` is the review of the turn that it lost to, if any.
void amend(emend_decision& decision, const Review& review, const Review* winner);

/// For each turn.
std::vector<Base> bases_of(const Session& session);
Base base_of(const Example& ready_made);

}  // namespace emend::host
