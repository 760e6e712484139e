#include "framework/input/stream.hpp"

#include <algorithm>

namespace emend::host {

std::size_t Stream::read_fresh(std::span<char> bytes) {
  std::size_t filled = 0;
  while (filled < bytes.size()) {
    const std::size_t count = read_some(bytes.subspan(filled));
    if (count == 0) break;
    filled += count;
  }
  return filled;
}

std::size_t Stream::read(std::span<char> bytes) {
  const std::size_t known = peeked_.copy(bytes.data(), bytes.size());
  peeked_.erase(0, known);
  return known + read_fresh(bytes.subspan(known));
}

std::string_view Stream::peek(std::size_t size) {
  if (const std::size_t known = peeked_.size(); known < size) {
    constexpr std::size_t kLeast = 4096;  // One read serves all that look at a file's start.
    peeked_.resize(std::max(size, kLeast));
    peeked_.resize(known + read_fresh(std::span(peeked_).subspan(known)));
  }
  return std::string_view(peeked_).substr(0, size);
}

std::size_t FileStream::read_some(std::span<char> bytes) {
  stop_->throw_if_requested();
  const std::size_t count = available(offset_ + bytes.size()) - offset_;
  file_->read_at(offset_, bytes.first(count));
  offset_ += count;
  return count;
}

}  // namespace emend::host
