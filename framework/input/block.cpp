#include "framework/input/block.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "framework/json/limits.hpp"

namespace emend::host {
namespace {

/// Reading over a small gap costs less than another system call, and at most doubles the block.
bool is_near(std::uint64_t end, const Block::Range& next) {
  constexpr std::size_t kWidestGap = 2048;
  return next.offset >= end && next.offset - end <= std::min(next.size, kWidestGap);
}

}  // namespace

void Block::clear() {
  bytes.clear();
  unread_file.reset();
  unread.clear();
  ranges_.clear();
  range_starts_.clear();
  lines_of = nullptr;
  starts_file = false;
  lines_passed_over = 0;
  too_large = false;
  records.clear();
  group_ends.clear();
  is_framed = false;
  dead_end.reset();
}

void Block::load() {
  for (auto first = unread.begin(), next = first; first != unread.end(); first = next) {
    std::uint64_t end = first->offset;
    for (; next != unread.end() && next->file == first->file && is_near(end, *next); ++next) {
      range_starts_.push_back(bytes.size + (next->offset - first->offset));
      end = next->offset + next->size;
    }
    const std::size_t size = end - first->offset;
    const File& file = first->file ? *first->file : *unread_file;
    file.read_at(first->offset, {bytes.writer().extend(size), size});
  }
  pad(bytes);
  if (std::exchange(is_framed, false)) {
    for (std::size_t i = 0; i < unread.size(); ++i) find_records(unread[i], range_starts_[i]);
    ranges_.swap(unread);
  } else {
    ranges_ = unread;
  }
  for (std::size_t i = 0; i < records.size(); ++i) {
    if (records[i].starts_group) group_ends.emplace_back();
    if (!group_ends.empty()) group_ends.back() = i + 1;
  }
}

void Block::find_records(const Range& range, std::size_t at) {
  const std::size_t first = records.size();
  if (range.record) {
    records.push_back(*range.record);
    records.back().offset = at;
  }
  Frame frame{};
  for (const std::size_t end = at + range.size; !range.record && at < end; at += frame.size) {
    std::memcpy(&frame, bytes.data + at, sizeof frame);
    at += sizeof frame;
    records.push_back({at, frame.size, frame.place, frame.tail_size});
  }
  records[first].starts_group = range.starts_group;
}

std::optional<Block::Origin> Block::origin_of(std::string_view record) const {
  const auto at = static_cast<std::size_t>(record.data() - bytes.data);
  const auto after = std::ranges::upper_bound(range_starts_, at);
  if (after == range_starts_.begin()) return std::nullopt;
  const Range& range = ranges_[static_cast<std::size_t>(after - range_starts_.begin() - 1)];
  return Origin{range.file ? &range.file : &unread_file, range.offset + (at - after[-1])};
}

void pad(Buffer& bytes) {
  std::fill_n(bytes.writer().extend(kPadding), kPadding, ' ');
  bytes.size -= kPadding;
}

}  // namespace emend::host
