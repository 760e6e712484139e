#include "framework/input/block.hpp"

#include <algorithm>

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
  dead_end.reset();
}

void Block::load() {
  for (const Range range : unread)
    unread_file->read_at(range.offset, {bytes.writer().extend(range.size), range.size});
  unread.clear();
  unread_file.reset();
  pad(bytes);
}

void pad(Buffer& bytes) {
  std::fill_n(bytes.writer().extend(kPadding), kPadding, ' ');
  bytes.size -= kPadding;
}

}  // namespace emend::host
