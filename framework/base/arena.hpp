#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace emend::host {

/// Memory that is handed out piece by piece and taken back all at once.
class Arena {
 public:
  char* allocate(std::size_t size) {
    char* piece = peek(size);
    next_ += (size + kAlignment - 1) & ~(kAlignment - 1);
    return piece;
  }

  /// Where the next piece will be, if it is of at most `size` bytes. It may be written to first.
  char* peek(std::size_t size) {
    if (size >= static_cast<std::size_t>(end_ - next_)) add_chunk(size);
    return next_;
  }

  void clear();

 private:
  static constexpr std::size_t kAlignment = 8;

  struct Chunk {
    std::unique_ptr<char[]> bytes;
    std::size_t size;
  };

  void add_chunk(std::size_t at_least);

  std::vector<Chunk> chunks_;
  char* next_ = nullptr;
  char* end_ = nullptr;
};

}  // namespace emend::host
