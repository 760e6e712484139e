// When one example makes another needless.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "policies/overlap/profile.hpp"

namespace emend::overlap {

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

/// A long prompt makes any two answers to it look alike, so replies are judged by themselves too.
inline std::optional<Overlap> overlap_of_replies(const Passage& a, const Passage& b, double least) {
  if (differ_in_signs_alone(a, b)) return {};
  if (a.wording != b.wording && std::min(a.words, b.words) < kFewestWordsToVary) return {};
  const Overlap overlap = overlap_of(a, b);
  return overlap.similarity() >= least ? std::optional(overlap) : std::nullopt;
}

/// A pair teaches the difference between its replies, which may be a few words. So two pairs must
/// be much nearer to each other than to each other's reverse.
inline std::optional<Overlap> overlap_of_pairs(const Body& a, const Body& b, Overlap replies,
                                               double least) {
  if (a.rival->frame != b.rival->frame || contradict(a.rival->figures, b.rival->figures)) return {};
  const std::optional<Overlap> rivals =
      overlap_of_replies(a.rival->passage, b.rival->passage, least);
  if (!rivals) return {};
  const Overlap reversed =
      overlap_of(a.reply, b.rival->passage) + overlap_of(a.rival->passage, b.reply);
  const Overlap straight = replies + *rivals;
  return 2 * straight.apart < reversed.apart ? std::optional(straight) : std::nullopt;
}

/// The similarity of `other` to `kept`, if it is a near duplicate.
inline std::optional<double> near_similarity(const Body& kept, const Body& other,
                                             double threshold) {
  if (kept.frame != other.frame || contradict(kept.figures, other.figures) ||
      differ_in_signs_alone(kept.conversation, other.conversation) ||
      differ_in_signs_alone(*kept.instructions, *other.instructions))
    return {};
  const bool same_prompt = kept.conversation.wording == other.conversation.wording;
  const double least_for_replies = 1 - (1 - threshold) * (same_prompt ? 2.25 : 1.5);
  const double least = std::max(least_for_replies, std::min(threshold, 0.5));
  std::optional<Overlap> replies = overlap_of_replies(kept.reply, other.reply, least);
  if (replies && other.rival != nullptr) replies = overlap_of_pairs(kept, other, *replies, least);
  if (!replies) return {};

  const Overlap conversation = overlap_of(kept.conversation, other.conversation);
  if (conversation.apart > replies->shared) return {};  // Another question, with a stock reply.
  const Overlap own = conversation + *replies;
  // Instructions can tell examples apart, but never make them alike.
  const Overlap all = own + overlap_of(*kept.instructions, *other.instructions);
  const double similarity = std::min(own.similarity(), all.similarity());
  return similarity >= threshold ? std::optional(similarity) : std::nullopt;
}

}  // namespace emend::overlap
