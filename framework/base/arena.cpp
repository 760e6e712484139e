#include "framework/base/arena.hpp"

#include <algorithm>
#include <cstdint>
#include <new>

namespace emend::host {
namespace {

constexpr std::size_t kFirstChunk = std::size_t{16} << 10;
constexpr std::size_t kLargestUsualChunk = std::size_t{16} << 20;

}  // namespace

void Arena::add_chunk(std::size_t at_least) {
  if (at_least > SIZE_MAX / 2) throw std::bad_alloc();
  const std::size_t usual =
      chunks_.empty() ? kFirstChunk : std::min(2 * chunks_.back().size, kLargestUsualChunk);
  const std::size_t size = std::max(usual, (at_least / kAlignment + 1) * kAlignment);
  chunks_.push_back({std::unique_ptr<char[]>(new char[size]), size});
  next_ = chunks_.back().bytes.get();
  end_ = next_ + size;
}

void Arena::clear() {
  if (chunks_.empty()) return;
  chunks_.erase(chunks_.begin(), chunks_.end() - 1);
  next_ = chunks_.front().bytes.get();
}

}  // namespace emend::host
