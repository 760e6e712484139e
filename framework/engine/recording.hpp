#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "framework/curation/split.hpp"
#include "framework/engine/session_index.hpp"

namespace emend::host {

/// What a first pass learns of the sources, for later ones.
struct SourceFacts {
  FileNames names;
  SessionIndex index;
  ConversationStarts starts;
};

/// A source is no longer what was recorded.
struct RecordingOutdated : DataError {
  RecordingOutdated() : DataError("a source has changed since it was read") {}
};

/// A pass's blocks, any of which can be loaded again. Those of large plain files are read from
/// where they are, and the others from a copy in a private temporary file.
class Recording : public SourceFacts {
 public:
  struct Entry {
    std::size_t source = 0;
    std::uint64_t round = 0;
    std::uint64_t first_line = 0;
    Block block;  // Without its bytes and records.
    Block::Range records{};
    std::uint64_t hash = 0;
  };

  /// Takes a batch that has been converted. Safe from several threads.
  Entry keep(const Batch& batch, std::size_t source, std::uint64_t round);
  /// In the batches' order.
  void add(Entry entry, std::uint64_t first_line) {
    entries_.emplace_back(std::move(entry)).first_line = first_line;
  }

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] const Entry& operator[](std::size_t number) const { return entries_[number]; }

  /// Fills a cleared block, which then needs loading.
  void restore(std::size_t number, Block& block) const;
  /// Throws unless the loaded block is the one that was kept.
  void verify(std::size_t number, const Block& block) const;

 private:
  Block::Range copy_aside(std::string_view bytes);

  std::deque<Entry> entries_;
  std::shared_ptr<const File> copies_ = std::make_shared<File>(File::temporary());
  std::atomic<std::uint64_t> copied_ = 0;
};

}  // namespace emend::host
