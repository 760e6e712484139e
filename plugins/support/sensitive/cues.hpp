#pragma once

#include <cstddef>
#include <cstdint>

#include "support/sensitive/passage.hpp"

namespace emend::sensitive {

enum class Topic : std::uint8_t {
  kNone,
  kPhone,
  kSsn,
  kCard,
  kHost,
  kSecret,
  kVersion,
  kOrder,  // Or a parcel, a book or the like, whose number may have any shape.
  kId      // Or a time or an amount, which are only ever bare digits.
};

/// What the words before a value, or its JSON key, say that it is. The nearest that says so counts.
struct Cue {
  Topic topic = Topic::kNone;
  int distance = 0;  // The words in between, but for such as "is" and "number".

  [[nodiscard]] bool names(Topic wanted) const { return topic == wanted && distance == 0; }
};

Cue cue_before(const Passage& passage, std::size_t at);
/// As in "4155550132 is my number".
Cue cue_after(const Passage& passage, std::size_t end);

}  // namespace emend::sensitive
