#include "framework/input/input_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "framework/input/paths.hpp"

namespace emend::host {

InputFile::InputFile(std::string path)
    : path_(std::move(path)), name_(path_ == kStandardInput ? "<stdin>" : path_) {}

InputFile::InputFile(std::string name, File whole)
    : name_(std::move(name)),
      size_(static_cast<std::uint64_t>(whole.status().st_size)),
      copy_(std::make_shared<File>(std::move(whole))) {}

std::optional<std::uint64_t> InputFile::expected_size() const {
  struct stat status {};
  if (path_ == kStandardInput || ::stat(path_.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
    return std::nullopt;
  return status.st_size;
}

std::shared_ptr<const File> InputFile::open() {
  if (copy_) return copy_;
  const bool is_standard_input = path_ == kStandardInput;
  File file = is_standard_input ? File(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), name_)
                                : File::open(path_);
  const struct stat status = file.status();
  if (!S_ISREG(status.st_mode) ||
      (is_standard_input && ::lseek(file.descriptor(), 0, SEEK_CUR) != 0)) {
    pipe_ = std::move(file);
    return copy_ = std::make_shared<File>(File::temporary());
  }
  if (!first_seen_) {
    first_seen_ = status;
    size_ = static_cast<std::uint64_t>(status.st_size);
  }
  if (status.st_ino != first_seen_->st_ino || status.st_dev != first_seen_->st_dev) {
    throw DataError(name_ + ": the file was replaced while it was being read");
  }
  return std::make_shared<File>(std::move(file));
}

std::uint64_t InputFile::available(std::uint64_t wanted, const StopFlag& stop) {
  while (pipe_ && size_ < wanted) copy_from_pipe(stop);
  return std::min(wanted, size_);
}

void InputFile::copy_from_pipe(const StopFlag& stop) {
  constexpr int kMillisecondsBetweenChecks = 100;
  stop.throw_if_requested();
  pollfd readable{pipe_->descriptor(), POLLIN, 0};
  if (::poll(&readable, 1, kMillisecondsBetweenChecks) <= 0) return;

  std::array<char, 65536> piece;
  const ssize_t count = ::read(pipe_->descriptor(), piece.data(), piece.size());
  if (count < 0 && errno != EINTR && errno != EAGAIN) throw_errno(name_, "read");
  if (count == 0) pipe_.reset();
  if (count <= 0) return;
  copy_->write_at(size_, {piece.data(), static_cast<std::size_t>(count)});
  size_ += static_cast<std::size_t>(count);
}

}  // namespace emend::host
