#include "framework/input/record_store.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>

#include "framework/base/errors.hpp"
#include "framework/json/limits.hpp"

namespace emend::host {

void HeldRecords::add(std::string_view record, Place place, Hash128 group) {
  // A record past the limit is cut to just past it, for the parser to refuse in its place.
  record = record.substr(0, kLargestRecord + 1);
  const Block::Frame frame{place, static_cast<std::uint32_t>(record.size()), 0};
  frames_.writer().raw({reinterpret_cast<const char*>(&frame), sizeof frame}).raw(record).raw("\n");
  groups_.push_back(group);
}

void HeldRecords::clear() {
  frames_.clear();
  groups_.clear();
}

class RecordStore::Reader : public BlockReader {
 public:
  explicit Reader(const RecordStore& store) : store_(&store), next_(store.runs_.begin()) {}

  bool next(Block& block) override {
    const auto end = store_->runs_.end();
    block.unread_file = store_->file_;
    block.is_framed = true;
    for (std::size_t filled = 0; next_ != end && filled < kBlockSize;) {
      for (const std::uint32_t group = next_->group; next_ != end && next_->group == group;
           ++next_) {
        if (block.unread.empty() ||
            block.unread.back().offset + block.unread.back().size != next_->offset) {
          block.unread.push_back({next_->offset, 0});
        }
        block.unread.back().size += next_->size;
        filled += next_->size;
      }
    }
    return !block.unread.empty();
  }

 private:
  const RecordStore* store_;
  std::deque<Run>::const_iterator next_;
};

PendingWrite RecordStore::accept(HeldRecords& held, std::uint64_t first_line) {
  if (held.groups_.empty()) return {};
  if (!file_) file_ = std::make_shared<File>(File::temporary());
  const PendingWrite write{file_.get(), size_, held.frames_.bytes()};
  char* at = held.frames_.data;
  for (const Hash128 group : held.groups_) {
    Block::Frame frame{};
    std::memcpy(&frame, at, sizeof frame);
    frame.place.line += first_line;
    frame.group = number_of(group);
    std::memcpy(at, &frame, sizeof frame);
    if (runs_.empty() || runs_.back().group != frame.group || runs_.back().size > kLargestRecord)
      runs_.push_back({size_, 0, frame.group});
    runs_.back().size += frame.whole_size();
    size_ += frame.whole_size();
    at += frame.whole_size();
  }
  return write;
}

std::uint32_t RecordStore::number_of(Hash128 group) {
  if (2 * groups_.size() >= slots_.size()) {
    if (slots_.size() > UINT32_MAX)
      throw DataError("there are more than the limit of 4 billion groups of records");
    slots_.assign(std::max<std::size_t>(1024, 2 * slots_.size()), 0);
    std::uint32_t count = 0;
    for (const Hash128 known : groups_) slot_of(known) = ++count;
  }
  std::uint32_t& slot = slot_of(group);
  if (slot == 0) {
    groups_.push_back(group);
    slot = static_cast<std::uint32_t>(groups_.size());
  }
  return slot - 1;
}

std::uint32_t& RecordStore::slot_of(Hash128 group) {
  for (std::size_t at = group.low;; ++at) {
    std::uint32_t& slot = slots_[at & (slots_.size() - 1)];
    if (slot == 0 || groups_[slot - 1] == group) return slot;
  }
}

std::unique_ptr<BlockReader> RecordStore::read() {
  groups_ = decltype(groups_)();
  slots_ = decltype(slots_)();
  const auto in_order = [](const Run& a, const Run& b) {
    return std::tie(a.group, a.offset) < std::tie(b.group, b.offset);
  };
  if (!std::ranges::is_sorted(runs_, in_order)) std::ranges::sort(runs_, in_order);
  return std::make_unique<Reader>(*this);
}

}  // namespace emend::host
