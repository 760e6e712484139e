#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "framework/input/stream.hpp"
#include "framework/input/zip.hpp"

namespace emend::host {

/// Goes through a source's files, and those inside its zips, decompressed.
class SourceFiles {
 public:
  SourceFiles(std::span<InputFile> inputs, ZipFilter filter, const StopFlag& stop)
      : inputs_(inputs), filter_(filter), stop_(&stop) {}

  /// Closes the current stream and opens the next. Null after the last.
  Stream* next();
  /// The current stream, if it is a file's own bytes.
  FileStream* uncompressed() { return member_ || unpacked_ ? nullptr : file_.get(); }
  /// The file that the current stream is, or is in.
  InputFile& input() { return inputs_[opened_ - 1]; }
  /// Passes over the rest of that file, which leaves no current stream.
  void skip_input();
  [[nodiscard]] std::uint64_t bytes_before_input() const { return finished_bytes_; }
  /// How far the reading is, in bytes as they are stored.
  [[nodiscard]] std::uint64_t bytes_read() const {
    return finished_bytes_ + (file_ ? file_->position() : 0);
  }

 private:
  std::span<InputFile> inputs_;
  ZipFilter filter_;
  const StopFlag* stop_;
  std::size_t opened_ = 0;
  std::uint64_t finished_bytes_ = 0;
  std::unique_ptr<FileStream> file_;
  std::optional<ZipArchive> zip_;
  std::unique_ptr<Stream> member_;
  std::unique_ptr<Stream> unpacked_;
};

}  // namespace emend::host
