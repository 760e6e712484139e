#include "policies/overlap/case_index.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <tuple>

#include "policies/overlap/notes.hpp"

namespace emend::overlap {
namespace {

/// A short message that more training conversations have is a stock phrase.
constexpr std::ptrdiff_t kMostConversationsWithPhrase = 10;
/// An n-gram that more probes have is part of a template. This also bounds the work for a hit.
constexpr std::ptrdiff_t kMostProbesWithGram = 8;
/// With fewer n-grams of its own, a probe is only found whole.
constexpr std::uint32_t kFewestGrams = 4;
/// Two short questions of one form share most of their words, so a share alone says too little.
constexpr std::uint32_t kFewestGramsOfPartialMatch = 8;

constexpr std::uint16_t filter_bit(Hash gram) { return 1U << (gram >> 8) % 16; }

}  // namespace

void CaseIndex::add(const Probe& probe, std::string_view grams, std::string_view case_id) {
  const auto [known, is_new] = by_key_.try_emplace(probe.key, entries_.size());
  if (is_new) {
    entries_.push_back({probe, std::string(case_id)});
    while (!grams.empty()) postings_.push_back({take<Hash>(grams), known->second});
  } else if (std::string& named = entries_[known->second].case_id; case_id < named) {
    named = case_id;
  }
}

void CaseIndex::forget_probes() {
  entries_.clear();
  by_key_.clear();
  postings_.clear();
}

void CaseIndex::seal(double threshold) {
  void_stock_phrases();
  remove_boilerplate();
  for (Entry& entry : entries_) {
    const std::uint32_t grams = entry.probe.grams;
    entry.grams_needed = std::max({static_cast<std::uint32_t>(std::ceil(threshold * grams)),
                                   std::min(grams, kFewestGramsOfPartialMatch), kFewestGrams});
  }
  build_lookup();
}

void CaseIndex::void_stock_phrases() {
  make_distinct(phrases_);
  for (Entry& entry : entries_) {
    const auto first = std::ranges::lower_bound(phrases_, std::pair(entry.probe.phrase, Hash{0}));
    entry.is_void = phrases_.end() - first > kMostConversationsWithPhrase &&
                    first[kMostConversationsWithPhrase].first == entry.probe.phrase;
  }
  phrases_ = decltype(phrases_)();
}

void CaseIndex::remove_boilerplate() {
  std::ranges::sort(postings_, [](Posting a, Posting b) { return a.gram < b.gram; });
  auto kept = postings_.begin();
  for (auto first = postings_.begin(); first != postings_.end();) {
    const auto last = std::find_if(first, postings_.end(),
                                   [first](Posting next) { return next.gram != first->gram; });
    const bool is_boilerplate = last - first > kMostProbesWithGram;
    for (; first != last; ++first) {
      Entry& entry = entries_[first->entry];
      if (is_boilerplate) --entry.probe.grams;
      if (!is_boilerplate && !entry.is_void) *kept++ = *first;
    }
  }
  postings_.erase(kept, postings_.end());
}

void CaseIndex::build_lookup() {
  const std::size_t slots = std::bit_ceil(std::max<std::size_t>(postings_.size(), 1024));
  shift_ = 64 - std::countr_zero(slots);
  filter_.resize(slots);
  starts_.resize(slots + 1);
  for (const Posting posting : postings_) {
    filter_[posting.gram >> shift_] |= filter_bit(posting.gram);
    ++starts_[(posting.gram >> shift_) + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

std::optional<Leak> CaseIndex::find_whole(Hash key) const {
  const auto found = by_key_.find(key);
  if (found == by_key_.end() || entries_[found->second].is_void) return {};
  const Entry& entry = entries_[found->second];
  return Leak{entry.case_id, entry.probe.part, 1};
}

void CaseIndex::add_hits(std::span<const Hash> grams, std::vector<Hit>& hits) const {
  for (const Hash gram : grams) __builtin_prefetch(&filter_[gram >> shift_]);
  for (const Hash gram : grams) {
    const std::size_t slot = gram >> shift_;
    if ((filter_[slot] & filter_bit(gram)) == 0) continue;
    for (std::uint32_t at = starts_[slot]; at < starts_[slot + 1]; ++at) {
      if (postings_[at].gram == gram) hits.push_back({postings_[at].entry, at});
    }
  }
}

std::optional<Leak> CaseIndex::find_covered(std::vector<Hit>& hits,
                                            std::vector<std::uint32_t>& counts) const {
  // Most hits are stray phrases, too few for their probe even with repeats, and need no sorting.
  counts.resize(entries_.size());
  for (const Hit hit : hits) ++counts[hit.entry];
  const auto stray = std::partition(hits.begin(), hits.end(), [&](Hit hit) {
    return counts[hit.entry] >= entries_[hit.entry].grams_needed;
  });
  for (const Hit hit : hits) counts[hit.entry] = 0;
  hits.erase(stray, hits.end());
  make_distinct(hits);

  std::optional<Leak> worst;
  const auto rank = [](const Leak& leak) {
    return std::tuple(-leak.share, leak.case_id, leak.part);
  };
  for (auto first = hits.begin(); first != hits.end();) {
    const Entry& entry = entries_[first->entry];
    const auto last = std::ranges::upper_bound(first, hits.end(), first->entry, {}, &Hit::entry);
    const auto covered = static_cast<double>(last - std::exchange(first, last));
    const Leak leak{entry.case_id, entry.probe.part, covered / entry.probe.grams};
    if (covered >= entry.grams_needed && (!worst || rank(leak) < rank(*worst))) worst = leak;
  }
  return worst;
}

}  // namespace emend::overlap
