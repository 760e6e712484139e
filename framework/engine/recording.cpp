#include "framework/engine/recording.hpp"

namespace emend::host {
namespace {

// A file that is read in place stays open, and there may be thousands of small ones.
constexpr off_t kSmallestReadInPlace = off_t{16} << 20;

void copy_description(const Block& from, Block& to) {
  to.unread_file = from.unread_file;
  to.unread = from.unread;
  to.lines_of = from.lines_of;
  to.lines_passed_over = from.lines_passed_over;
}

}  // namespace

Recording::Entry Recording::keep(const Batch& batch, std::size_t source, std::uint64_t round) {
  Entry entry{source, round};
  if (batch.items.empty()) return entry;
  const Block& block = batch.block;
  copy_description(block, entry.block);
  entry.hash = hash_bytes(block.bytes.bytes()).low;
  if (block.unread.empty() || block.unread_file->status().st_size < kSmallestReadInPlace) {
    entry.block.unread_file = copies_;
    entry.block.unread = {copy_aside(block.bytes.bytes())};
  }
  entry.records = copy_aside(
      {reinterpret_cast<const char*>(block.records.data()), std::span(block.records).size_bytes()});
  return entry;
}

Block::Range Recording::copy_aside(std::string_view bytes) {
  const std::uint64_t offset = copied_.fetch_add(bytes.size());
  copies_->write_at(offset, bytes);
  return {offset, bytes.size()};
}

void Recording::restore(std::size_t number, Block& block) const {
  const Entry& entry = entries_[number];
  copy_description(entry.block, block);
  if (!block.unread.empty() && static_cast<std::uint64_t>(block.unread_file->status().st_size) <
                                   block.unread.back().offset + block.unread.back().size)
    throw RecordingOutdated();
  block.records.resize(entry.records.size / sizeof(Block::Span));
  copies_->read_at(entry.records.offset,
                   {reinterpret_cast<char*>(block.records.data()), entry.records.size});
}

void Recording::verify(std::size_t number, const Block& block) const {
  if (block.bytes.size > 0 && hash_bytes(block.bytes.bytes()).low != entries_[number].hash)
    throw RecordingOutdated();
}

}  // namespace emend::host
