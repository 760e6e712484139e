#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "policies/overlap/hashing.hpp"

namespace emend::overlap {

/// Something of a case that must not turn up in training.
struct Probe {
  enum Part : std::uint32_t { kPrompt, kQuestion, kAnswer };

  Hash key;     // Finds it as a whole. Probes with one key are the same.
  Hash phrase;  // The probe is void if training is full of a message with this wording.
  std::uint32_t grams;
  Part part;
};

struct Leak {
  std::string_view case_id;
  Probe::Part part;
  double share;
};

/// The probes of all held-out cases, to be found by key or by their n-grams.
class CaseIndex {
 public:
  /// One n-gram of one probe.
  struct Hit {
    std::uint32_t entry;
    std::uint32_t posting;

    bool operator==(const Hit&) const = default;
    bool operator<(Hit other) const {
      return std::pair(entry, posting) < std::pair(other.entry, other.posting);
    }
  };

  /// `grams` holds `probe.grams` distinct hashes, unaligned.
  void add(const Probe& probe, std::string_view grams, std::string_view case_id);
  void forget_probes();
  /// A short message of a training conversation.
  void add_phrase(Hash wording, Hash conversation) { phrases_.emplace_back(wording, conversation); }
  void seal(double threshold);

  [[nodiscard]] std::optional<Leak> find_whole(Hash key) const;
  void add_hits(std::span<const Hash> grams, std::vector<Hit>& hits) const;
  /// The probe that the hits cover most, if that is enough. It uses them up.
  /// `counts` is room for the caller to keep between calls.
  [[nodiscard]] std::optional<Leak> find_covered(std::vector<Hit>& hits,
                                                 std::vector<std::uint32_t>& counts) const;

 private:
  struct Entry {
    Probe probe;
    std::string case_id;
    std::uint32_t grams_needed = 0;
    bool is_void = false;
  };

  struct [[gnu::packed]] Posting {
    Hash gram;
    std::uint32_t entry;
  };

  void void_stock_phrases();
  void remove_boilerplate();
  void build_lookup();

  std::vector<Entry> entries_;
  boost::unordered_flat_map<Hash, std::uint32_t> by_key_;
  std::vector<std::pair<Hash, Hash>> phrases_;
  std::vector<Posting> postings_;  // By gram, once sealed.

  // Both by a gram's leading bits: whether it may have postings, and where they start.
  std::vector<std::uint16_t> filter_;
  std::vector<std::uint32_t> starts_;
  int shift_ = 0;
};

}  // namespace emend::overlap
