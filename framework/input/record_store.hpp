#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string_view>
#include <unordered_map>

#include "framework/base/hash.hpp"
#include "framework/input/block.hpp"

namespace emend::host {

/// Holds records in a private temporary file, and gives them back as blocks of whole groups: the
/// groups in order of first appearance, and each one's records in the order added.
class RecordStore {
 public:
  /// Adds a record as a group of its own.
  void add(std::string_view record, Place place) { append(record, place, group_count_++); }
  void add(std::string_view record, Place place, std::string_view group);

  [[nodiscard]] bool empty() const { return entries_.empty(); }

  /// Add nothing after this. The reader must not outlive the store.
  std::unique_ptr<BlockReader> read();

 private:
  class Reader;

  struct Entry {
    std::uint64_t offset;
    std::uint32_t size;
    std::uint32_t group;
    Place place;
  };

  void append(std::string_view record, Place place, std::uint32_t group);
  void spill();

  std::deque<Entry> entries_;
  std::unordered_map<Hash128, std::uint32_t, Hash128::Hasher> groups_;
  std::uint32_t group_count_ = 0;
  Buffer unwritten_;
  std::uint64_t written_ = 0;
  std::shared_ptr<const File> file_;
};

}  // namespace emend::host
