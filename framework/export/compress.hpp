#pragma once

#include <memory>
#include <string_view>

#include "emend/writer.hpp"

namespace emend::host {

/// Makes one gzip member or one zstd frame, since some readers stop after the first.
class Compressor {
 public:
  /// Null unless the path ends in `.gz` or `.zst`.
  static std::unique_ptr<Compressor> for_path(std::string_view path);

  virtual ~Compressor() = default;
  /// Appends to `packed`.
  virtual void compress(std::string_view bytes, bool is_last, Buffer& packed) = 0;
};

}  // namespace emend::host
