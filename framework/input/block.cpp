#include "framework/input/block.hpp"

#include <algorithm>
#include <cstring>

#include "framework/json/limits.hpp"

namespace emend::host {

void Block::clear() {
  bytes.clear();
  unread_file.reset();
  unread.clear();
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
  for (const Range range : unread)
    unread_file->read_at(range.offset, {bytes.writer().extend(range.size), range.size});
  pad(bytes);
  Frame frame{};
  for (std::size_t at = 0; is_framed && at < bytes.size; at += frame.whole_size()) {
    const std::uint32_t group_before = frame.group;
    std::memcpy(&frame, bytes.data + at, sizeof frame);
    if (at == 0 || frame.group != group_before) group_ends.emplace_back();
    records.push_back({at + sizeof frame, frame.size, frame.place});
    group_ends.back() = records.size();
  }
}

void pad(Buffer& bytes) {
  std::fill_n(bytes.writer().extend(kPadding), kPadding, ' ');
  bytes.size -= kPadding;
}

}  // namespace emend::host
