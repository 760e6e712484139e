// When one example makes another needless.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "policies/overlap/profile.hpp"

namespace emend::overlap {

/// A reply of fewer words is a label or a stock phrase. It says too little to vouch for a prompt
/// that differs, and one other word can reverse it.
inline constexpr std::uint32_t kFewestWordsToVouch = 20;

/// How many shingles two passages have in common, and how many only one of them has.
struct Overlap {
  double shared = 0;
  double apart = 0;

  Overlap operator+(Overlap other) const { return {shared + other.shared, apart + other.apart}; }
  [[nodiscard]] double similarity() const { return apart == 0 ? 1 : shared / (shared + apart); }
};

template <std::size_t Bins>
Overlap overlap_of(const BasicPassage<Bins>& a, const BasicPassage<Bins>& b) {
  const double size_a = a.sketch.distinct_of(a.words);
  if (a.wording == b.wording) return {size_a, 0};
  const double sizes = size_a + b.sketch.distinct_of(b.words);
  const auto [fewer, more] = std::minmax(a.words, b.words);
  const double similarity =
      std::min(a.sketch.similarity_to(b.sketch), (fewer + 1.0) / (more + 1.0));
  const double shared = sizes * similarity / (1 + similarity);
  return {shared, std::max(sizes - 2 * shared, 1.0)};
}

/// One has a figure where the other has another. Figures that went with a lost phrase do not count.
inline bool contradict(const Figures& a, const Figures& b) {
  if (a.count == b.count) return a.in_order != b.in_order;
  bool a_has_more = false;
  bool b_has_more = false;
  for (std::size_t i = 0; i < a.tally.size(); ++i) {
    const auto surplus = static_cast<std::int8_t>(a.tally[i] - b.tally[i]);
    a_has_more |= surplus > 0;
    b_has_more |= surplus < 0;
  }
  return a_has_more && b_has_more;
}

template <std::size_t Bins>
bool differ_in_signs_alone(const BasicPassage<Bins>& a, const BasicPassage<Bins>& b) {
  return a.words_alone == b.words_alone && a.wording != b.wording;
}

/// The least similarity of a part of two examples, by itself.
struct Bars {
  Bars(double threshold, bool same_prompt)
      : reply(std::max(1 - (1 - threshold) * (same_prompt ? 2.25 : 1.5), std::min(threshold, 0.5))),
        unvouched(1 - (1 - threshold) * 0.75),
        lets_short_replies_grow(same_prompt) {}

  double reply;
  double unvouched;  // A short reply, or a prompt for which the reply cannot vouch.
  bool lets_short_replies_grow;
};

inline bool is_short(const Passage& a, const Passage& b) {
  return std::min(a.words, b.words) < kFewestWordsToVouch;
}

/// A long prompt makes any two answers to it look alike, so replies are judged by themselves too.
inline std::optional<Overlap> overlap_of_replies(const Passage& a, const Passage& b, Bars bars) {
  if (differ_in_signs_alone(a, b)) return {};
  if (a.wording != b.wording && is_short(a, b) &&
      (a.words == b.words || !bars.lets_short_replies_grow))
    return {};
  const Overlap overlap = overlap_of(a, b);
  if (overlap.similarity() < (is_short(a, b) ? bars.unvouched : bars.reply)) return {};
  return overlap;
}

/// A pair teaches the difference between its replies, which may be a few words. So two pairs must
/// be much nearer to each other than to each other's reverse.
inline std::optional<Overlap> overlap_of_pairs(const Body& a, const Body& b, Overlap replies,
                                               Bars bars) {
  if (a.rival->frame != b.rival->frame || contradict(a.rival->figures, b.rival->figures)) return {};
  const std::optional<Overlap> rivals =
      overlap_of_replies(a.rival->passage, b.rival->passage, bars);
  if (!rivals) return {};
  const Overlap reversed =
      overlap_of(a.reply, b.rival->passage) + overlap_of(a.rival->passage, b.reply);
  const Overlap straight = replies + *rivals;
  return 2 * straight.apart < reversed.apart ? std::optional(straight) : std::nullopt;
}

struct Likeness {
  double similarity;
  /// The prompts differ and the replies say little, so these may be two items in one template.
  bool is_unvouched;
};

/// Nothing unless `other` is a near duplicate of `kept`.
inline std::optional<Likeness> likeness_of(const Body& kept, const Body& other, double threshold) {
  if (kept.frame != other.frame || contradict(kept.figures, other.figures) ||
      differ_in_signs_alone(kept.conversation, other.conversation) ||
      differ_in_signs_alone(*kept.instructions, *other.instructions))
    return {};
  const bool same_prompt = kept.conversation.wording == other.conversation.wording;
  const Bars bars(threshold, same_prompt);
  std::optional<Overlap> replies = overlap_of_replies(kept.reply, other.reply, bars);
  if (replies && other.rival != nullptr) replies = overlap_of_pairs(kept, other, *replies, bars);
  if (!replies) return {};

  const Overlap conversation = overlap_of(kept.conversation, other.conversation);
  const bool is_unvouched =
      !same_prompt && (is_short(kept.reply, other.reply) || conversation.apart > replies->shared);
  if (is_unvouched && conversation.similarity() < bars.unvouched) return {};
  const Overlap own = conversation + *replies;
  // Instructions can tell examples apart, but never make them alike.
  const Overlap all = own + overlap_of(*kept.instructions, *other.instructions);
  const double similarity = std::min(own.similarity(), all.similarity());
  if (similarity < threshold) return {};
  return Likeness{similarity, is_unvouched};
}

}  // namespace emend::overlap
