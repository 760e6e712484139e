#include "framework/export/output_file.hpp"

#include <utility>

namespace emend::host {

PendingWrite OutputFile::reserve(std::string_view bytes) {
  if (compressor_) {
    append(bytes);
    return {};
  }
  write_gathered();
  return {file_, std::exchange(size_, size_ + bytes.size()), bytes};
}

void OutputFile::append(std::string_view bytes) {
  constexpr std::size_t kWorthWriting = std::size_t{256} << 10;
  if (compressor_) {
    compressor_->compress(bytes, false, gathered_);
  } else {
    gathered_.writer().raw(bytes);
  }
  if (gathered_.size >= kWorthWriting) write_gathered();
}

void OutputFile::finish() {
  if (compressor_) compressor_->compress({}, true, gathered_);
  write_gathered();
}

void OutputFile::write_gathered() {
  file_->write_at(size_, gathered_.bytes());
  size_ += std::exchange(gathered_.size, 0);
}

}  // namespace emend::host
