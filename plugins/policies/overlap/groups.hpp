#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "emend/call.hpp"
#include "policies/overlap/likeness.hpp"

namespace emend::overlap {

struct Duplicate {
  std::uint32_t of;  // The entry that is kept.
  std::uint8_t percent_alike = 100;
  bool is_exact = false;
};

/// Gathers the notes of a `Profiler`, and decides which examples go.
///
/// The best example is taken first, and each later one is compared only with those that were
/// kept. So the input's order plays no part, and no chain of small steps joins unlike examples.
class Groups {
 public:
  explicit Groups(Settings settings) : settings_(settings) {}

  void add(std::string_view note);
  void conclude(const Call& call);

  /// Null for an example that stays.
  [[nodiscard]] const Duplicate* find(const Example& example) const;
  [[nodiscard]] Text id_of(std::uint32_t entry) const;

 private:
  using Index = std::uint32_t;  // Of an entry or a bucket, from 1, so that 0 is none.
  static constexpr std::size_t kExactKey = 0;
  static constexpr std::size_t kWordingKey = 1;
  static constexpr std::size_t kKeys = 2 + kBands;

  struct Entry {
    Profile profile;
    const Body* body;
    Index last_compared;
  };

  void number_buckets(std::vector<Index>& keys);
  [[nodiscard]] std::vector<Index> contenders_best_first() const;
  [[nodiscard]] std::optional<Duplicate> compare(Index kept, Index other);
  [[nodiscard]] std::optional<Duplicate> find_among_kept(Index entry);
  [[nodiscard]] bool is_from_template(const Body& body);
  void judge(Index entry);
  void join_bucket(std::size_t key, Index entry);

  Settings settings_;
  std::string ids_;
  std::vector<std::size_t> id_ends_{0};
  std::deque<Entry> entries_{1};
  std::deque<Body> bodies_;
  std::deque<Rival> rivals_;
  std::unordered_map<Hash, Instructions> instructions_;           // By wording.
  std::optional<std::vector<std::uint32_t>> marks_of_templates_;  // Sorted; made when first needed.
  // For each entry, first its key; then its bucket; and once it has joined that, the entry before.
  std::array<std::vector<Index>, kKeys> links_;
  std::vector<Index> last_in_bucket_{0};
  boost::unordered_flat_map<Hash, Duplicate> duplicates_;  // By set and id.
};

}  // namespace emend::overlap
