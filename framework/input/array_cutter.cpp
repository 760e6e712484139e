#include "framework/input/array_cutter.hpp"

#include <algorithm>
#include <climits>

#include "framework/input/boundaries.hpp"
#include "framework/json/limits.hpp"

namespace emend::host {

bool ArrayCutter::starts(Stream& stream) {
  const std::string_view head = stream.peek(4096);
  std::uint64_t newlines = 0;
  const std::size_t first = skip_space(head, 0, newlines);
  if (first == head.size() || head[first] != '[') return false;
  const std::size_t second = skip_space(head, first + 1, newlines);
  return second == head.size() || head[second] == '{' || head[second] == ']';
}

bool ArrayCutter::next(Block& block) {
  Buffer& bytes = block.bytes;
  std::swap(bytes, carried_);
  std::size_t at = 0;
  while (!stopped_ && at < kBlockSize) {
    const bool more = bytes.size - at > kByteOrderMark.size() || read_more(bytes, at);
    const std::size_t next = skip_space(bytes.bytes(), at, place_.line);
    if (next > at) {
      at = next;
    } else if (!more && at == bytes.size) {
      if (expecting_ != Expecting::kArray)
        stop(block, "invalid JSON: the file ends before its array is closed");
      stopped_ = true;
    } else if (starts_record(bytes.data[at])) {
      at = take_record(block, at);
    } else {
      take_punctuation(bytes.data[at++], block);
    }
  }
  carried_.writer().raw(bytes.bytes().substr(at));
  bytes.size = at;
  return !stopped_ || !block.records.empty() || block.dead_end;
}

/// Doubles what follows `at`, so that measuring a large record anew each time stays linear.
bool ArrayCutter::read_more(Buffer& bytes, std::size_t at) {
  const std::size_t wanted =
      std::max(kBlockSize / 4, std::min(bytes.size - at, kLargestRecord - (bytes.size - at)));
  const std::size_t count = stream_->read({bytes.writer().extend(wanted), wanted});
  bytes.size -= wanted - count;
  pad(bytes);
  return count > 0;
}

bool ArrayCutter::starts_record(char symbol) const {
  if (expecting_ == Expecting::kArray) return symbol == '{';
  return expecting_ != Expecting::kSeparator && symbol != ',' && symbol != ']' && symbol != '}';
}

void ArrayCutter::take_punctuation(char symbol, Block& block) {
  using enum Expecting;
  if (symbol == '[' && expecting_ == kArray) {
    expecting_ = kFirstRecord;
  } else if (symbol == ',' && expecting_ == kSeparator) {
    expecting_ = kRecord;
  } else if (symbol == ']' && (expecting_ == kFirstRecord || expecting_ == kSeparator)) {
    expecting_ = kArray;
    place_.element = 0;
  } else if (expecting_ == kSeparator) {
    stop(block, "invalid JSON: a comma or the array's end must follow a record");
  } else if (expecting_ == kArray) {
    stop(block, "invalid JSON: there is more after the array's end");
  } else {
    ++place_.element;
    stop(block, "invalid JSON: a record must follow the comma");
  }
}

std::size_t ArrayCutter::take_record(Block& block, std::size_t at) {
  using enum Extent::State;
  pad(block.bytes);
  Extent extent = measure_value(block.bytes.bytes().substr(at), INT_MAX);
  while (extent.state == kIncomplete && extent.size <= kLargestRecord &&
         read_more(block.bytes, at)) {
    extent = measure_value(block.bytes.bytes().substr(at), INT_MAX);
  }
  if (expecting_ != Expecting::kArray) {
    expecting_ = Expecting::kSeparator;
    ++place_.element;
  }
  // A broken record is handed on all the same, as the parser can say more about it.
  block.records.push_back({at, extent.size, place_});
  if (extent.state != kWhole)
    stop(block, "the record has no clear end, so the rest of the array cannot be read");
  place_.line += extent.newlines;
  return at + extent.size;
}

void ArrayCutter::stop(Block& block, std::string_view problem) {
  block.dead_end = {place_, {}, std::string(problem)};
  stopped_ = true;
}

}  // namespace emend::host
