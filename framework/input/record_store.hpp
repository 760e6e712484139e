#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string_view>
#include <vector>

#include "framework/base/hash.hpp"
#include "framework/input/block.hpp"

namespace emend::host {

/// Records on their way into a store, laid out as it keeps them.
class HeldRecords {
 public:
  void add(std::string_view record, Place place, Hash128 group);
  void clear();
  [[nodiscard]] std::size_t bytes() const { return frames_.size; }

 private:
  friend class RecordStore;

  Buffer frames_;
  std::vector<Hash128> groups_;
};

/// Holds records in a private temporary file, and gives them back as blocks of whole groups: the
/// groups in order of first appearance, and each one's records in the order added. Memory holds 16
/// bytes for each run of a group's records, and about 24 for each group.
class RecordStore {
 public:
  /// `first_line` is added to the places' lines. `held` must stay until the write is performed.
  [[nodiscard]] PendingWrite accept(HeldRecords& held, std::uint64_t first_line);

  [[nodiscard]] bool empty() const { return runs_.empty(); }

  /// Accept nothing after this. The reader must not outlive the store.
  std::unique_ptr<BlockReader> read();

 private:
  class Reader;

  struct Run {
    std::uint64_t offset;
    std::uint32_t size;
    std::uint32_t group;
  };

  std::uint32_t number_of(Hash128 group);
  std::uint32_t& slot_of(Hash128 group);

  std::deque<Run> runs_;
  std::deque<Hash128> groups_;
  std::vector<std::uint32_t> slots_;  // Open addressing: 1 + a group's number.
  std::uint64_t size_ = 0;
  std::shared_ptr<const File> file_;
};

}  // namespace emend::host
