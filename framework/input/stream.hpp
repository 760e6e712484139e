#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "framework/input/input_file.hpp"

namespace emend::host {

/// Bytes to be read once, in order.
class Stream {
 public:
  explicit Stream(std::string name) : name_(std::move(name)) {}
  virtual ~Stream() = default;

  [[nodiscard]] const std::string& name() const { return name_; }

  /// Fills `bytes` unless the stream ends first, and gives the count.
  std::size_t read(std::span<char> bytes);
  /// The next bytes, which `read` will give again.
  std::string_view peek(std::size_t size);

 protected:
  /// 0 at the end, and only then.
  virtual std::size_t read_some(std::span<char> bytes) = 0;
  [[nodiscard]] std::size_t peeked_size() const { return peeked_.size(); }
  void forget_peeked() { peeked_.clear(); }

 private:
  std::size_t read_fresh(std::span<char> bytes);

  std::string name_;
  std::string peeked_;
};

/// A file as it is stored. Its bytes can also be read out of turn, from `file()`.
class FileStream : public Stream {
 public:
  FileStream(InputFile& input, const StopFlag& stop)
      : Stream(input.name()), input_(&input), stop_(&stop), file_(input.open()) {}

  [[nodiscard]] const std::shared_ptr<const File>& file() const { return file_; }
  [[nodiscard]] std::uint64_t position() const { return offset_ - peeked_size(); }
  std::uint64_t available(std::uint64_t wanted) { return input_->available(wanted, *stop_); }

  void seek(std::uint64_t offset) {
    forget_peeked();
    offset_ = offset;
  }

 private:
  std::size_t read_some(std::span<char> bytes) override;

  InputFile* input_;
  const StopFlag* stop_;
  std::shared_ptr<const File> file_;
  std::uint64_t offset_ = 0;
};

}  // namespace emend::host
