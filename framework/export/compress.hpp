#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "emend/writer.hpp"

namespace emend::host {

/// Compresses pieces of a gzip file, each by itself, so that workers can do so at once.
class PiecePacker {
 public:
  /// Null unless the path ends in `.gz`.
  static std::unique_ptr<PiecePacker> for_path(std::string_view path);

  /// It lasts until the next call.
  std::string_view pack(std::string_view bytes);

 private:
  std::vector<unsigned char> workspace_;
  Buffer packed_;
};

class Compressor {
 public:
  /// Null unless the path ends in `.gz` or `.zst`.
  static std::unique_ptr<Compressor> for_path(std::string_view path);

  virtual ~Compressor() = default;
  /// `piece` is what a `PiecePacker` has made of the bytes, or empty.
  virtual void compress(std::string_view bytes, std::string_view piece, Buffer& packed) = 0;
  virtual void finish(Buffer& packed) = 0;
};

}  // namespace emend::host
