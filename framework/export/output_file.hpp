#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "framework/base/file.hpp"
#include "framework/export/compress.hpp"

namespace emend::host {

/// Bytes whose place in a file is settled. They can be written from any thread, in any order.
struct PendingWrite {
  const File* file = nullptr;
  std::uint64_t offset = 0;
  std::string_view bytes;

  void perform() const {
    if (!bytes.empty()) file->write_at(offset, bytes);
  }
};

/// Appends to a file, compressing if its name says so. One thread at a time.
class OutputFile {
 public:
  explicit OutputFile(const File& file)
      : file_(&file), compressor_(Compressor::for_path(file.name())) {}

  /// Gives `bytes` their place, and leaves the slow part for later where it can.
  [[nodiscard]] PendingWrite reserve(std::string_view bytes);
  /// For small pieces: it gathers them before it writes.
  void append(std::string_view bytes);
  void finish();

 private:
  void write_gathered();

  const File* file_;
  std::unique_ptr<Compressor> compressor_;
  Buffer gathered_;
  std::uint64_t size_ = 0;
};

}  // namespace emend::host
