#include "framework/input/source_files.hpp"

#include "framework/input/decompress.hpp"

namespace emend::host {

void SourceFiles::skip_input() {
  unpacked_.reset();
  member_.reset();
  zip_.reset();
  if (file_) finished_bytes_ += input().known_size();
  file_.reset();
}

Stream* SourceFiles::next() {
  unpacked_.reset();
  member_ = zip_ ? zip_->next() : nullptr;
  if (!member_) {
    skip_input();
    if (opened_ == inputs_.size()) return nullptr;
    file_ = std::make_unique<FileStream>(inputs_[opened_++], *stop_);
    if (ZipArchive::starts(*file_)) member_ = zip_.emplace(*file_, filter_).next();
  }
  Stream* stored = member_ ? member_.get() : file_.get();
  unpacked_ = decompress(*stored);
  return unpacked_ ? unpacked_.get() : stored;
}

}  // namespace emend::host
