#pragma once

#include <string>

#include "framework/input/block.hpp"
#include "framework/input/stream.hpp"

namespace emend::host {

/// Cuts a file of JSON lines, or of pretty-printed records, into blocks.
class LineCutter : public BlockReader {
 public:
  /// `uncompressed` is `stream` itself if that is a file's own bytes, and otherwise null.
  LineCutter(Stream& stream, FileStream* uncompressed, const std::string* name)
      : stream_(&stream), uncompressed_(uncompressed), name_(name) {}

  bool next(Block& block) override;

 private:
  bool leave_for_worker(Block& block);
  void read_to_cut(Block& block);
  bool read_more(Buffer& bytes, std::size_t size);
  void pass_over_record(Block& block);

  Stream* stream_;
  FileStream* uncompressed_;
  const std::string* name_;
  Buffer carried_;  // Read, but past the last cut.
  bool at_start_ = true;
  bool in_large_record_ = false;
};

}  // namespace emend::host
