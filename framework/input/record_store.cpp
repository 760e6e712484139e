#include "framework/input/record_store.hpp"

#include <algorithm>
#include <tuple>

#include "framework/base/errors.hpp"
#include "framework/json/limits.hpp"

namespace emend::host {

class RecordStore::Reader : public BlockReader {
 public:
  explicit Reader(const RecordStore& store) : store_(&store), next_(store.entries_.begin()) {}

  bool next(Block& block) override {
    const auto end = store_->entries_.end();
    block.unread_file = store_->file_;
    for (std::size_t filled = 0; next_ != end && filled < kBlockSize;) {
      for (const std::uint32_t group = next_->group; next_ != end && next_->group == group;
           ++next_) {
        const std::size_t stored = next_->size + 1;
        if (block.unread.empty() ||
            block.unread.back().offset + block.unread.back().size != next_->offset) {
          block.unread.push_back({next_->offset, 0});
        }
        block.unread.back().size += stored;
        block.records.push_back({filled, next_->size, next_->place});
        filled += stored;
      }
      block.group_ends.push_back(block.records.size());
    }
    return !block.records.empty();
  }

 private:
  const RecordStore* store_;
  std::deque<Entry>::const_iterator next_;
};

void RecordStore::add(std::string_view record, Place place, std::string_view group) {
  const auto [known, is_new] = groups_.try_emplace(hash_bytes(group), group_count_);
  if (is_new) ++group_count_;
  append(record, place, known->second);
}

void RecordStore::append(std::string_view record, Place place, std::uint32_t group) {
  if (record.size() > kLargestRecord)
    throw DataError(place.spelled() + ": " + std::string(kTooLarge));
  entries_.push_back(
      {written_ + unwritten_.size, static_cast<std::uint32_t>(record.size()), group, place});
  unwritten_.writer().raw(record).raw("\n");
  if (unwritten_.size >= kBlockSize) spill();
}

void RecordStore::spill() {
  if (unwritten_.size == 0) return;
  if (!file_) file_ = std::make_shared<File>(File::temporary());
  file_->write_at(written_, unwritten_.bytes());
  written_ += unwritten_.size;
  unwritten_.clear();
}

std::unique_ptr<BlockReader> RecordStore::read() {
  spill();
  groups_ = {};
  const auto in_order = [](const Entry& a, const Entry& b) {
    return std::tie(a.group, a.offset) < std::tie(b.group, b.offset);
  };
  if (!std::ranges::is_sorted(entries_, in_order)) std::ranges::sort(entries_, in_order);
  return std::make_unique<Reader>(*this);
}

}  // namespace emend::host
