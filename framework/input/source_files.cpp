#include "framework/input/source_files.hpp"

#include "framework/input/decompress.hpp"

namespace emend::host {

Stream* SourceFiles::next() {
  unpacked_.reset();
  member_ = zip_ ? zip_->next() : nullptr;
  if (!member_) {
    zip_.reset();
    if (file_) finished_bytes_ += file_->available(UINT64_MAX);
    file_.reset();
    if (inputs_.empty()) return nullptr;
    file_ = std::make_unique<FileStream>(inputs_.front(), *stop_);
    inputs_ = inputs_.subspan(1);
    if (ZipArchive::starts(*file_)) member_ = zip_.emplace(*file_, json_only_).next();
  }
  Stream* stored = member_ ? member_.get() : file_.get();
  unpacked_ = decompress(*stored);
  return unpacked_ ? unpacked_.get() : stored;
}

}  // namespace emend::host
