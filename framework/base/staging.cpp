#include "framework/base/staging.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <random>
#include <thread>
#include <vector>

#include "framework/base/errors.hpp"

namespace emend::host {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDraftPrefix = ".emend-draft-";

fs::path unused_name(const fs::path& folder) {
  std::random_device random;
  return folder /
         (std::string(kDraftPrefix) + std::to_string(std::uint64_t{random()} << 32 | random()));
}

/// A draft is locked for as long as the process that writes it lives.
void remove_abandoned_drafts(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::path& path : fs::directory_iterator(folder, ignored)) {
    if (!path.filename().native().starts_with(kDraftPrefix)) continue;
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0) continue;
    const File draft(descriptor, path);
    if (::flock(descriptor, LOCK_SH | LOCK_NB) == 0) fs::remove(path, ignored);
  }
}

/// Keeps two commits in one folder from interleaving. It gives up after a while, as the holder may
/// be a `flock FOLDER emend ...` that is waiting for us.
void lock_folder(const File& folder) {
  for (int tries = 0;
       tries < 300 && ::flock(folder.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
       ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

}  // namespace

Staging::~Staging() {
  for (const Change& change : changes_) {
    if (!change.draft.empty()) ::unlink(change.draft.c_str());
    if (!change.backup.empty()) ::unlink(change.backup.c_str());
  }
}

const File& Staging::create(const std::string& path) {
  std::error_code error;
  const fs::path target = fs::weakly_canonical(fs::absolute(path), error);
  if (!error) fs::create_directories(target.parent_path(), error);
  if (error) throw DataError(path + ": cannot make its folder: " + error.message());
  if (folders_.insert(target.parent_path()).second) remove_abandoned_drafts(target.parent_path());

  struct stat old {};
  const bool has_old = ::stat(target.c_str(), &old) == 0;
  const mode_t mode = has_old ? old.st_mode & 0777 : 0666;
  Change& change = changes_.emplace_back(Change{target});
  do {  // Until no other process has taken it for abandoned before it was locked.
    change.draft = unused_name(target.parent_path());
    change.file =
        File(::open(change.draft.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode), path);
    ::flock(change.file.descriptor(), LOCK_EX);
  } while (change.file.status().st_nlink == 0);
  if (has_old) ::fchmod(change.file.descriptor(), mode);
  return change.file;
}

void Staging::remove(const std::string& path) { changes_.push_back({fs::absolute(path)}); }

void Staging::commit() {
  for (const Change& change : changes_) {
    if (!change.draft.empty() && ::fdatasync(change.file.descriptor()) != 0)
      throw_errno(change.file.name(), "write");
  }
  std::vector<File> folders;
  for (const fs::path& folder : folders_) lock_folder(folders.emplace_back(File::open(folder)));

  // A second name for each old file lets a failure be undone. It also puts off freeing the old
  // file's space, which is slow, so that the renames follow each other closely.
  for (Change& change : changes_) {
    const fs::path backup = unused_name(change.target.parent_path());
    if (::link(change.target.c_str(), backup.c_str()) == 0) change.backup = backup;
    change.had_old = !change.backup.empty() || errno != ENOENT;
  }
  for (auto change = changes_.begin(); change != changes_.end(); ++change) {
    try {
      apply(*change);
    } catch (const DataError&) {
      while (change != changes_.begin()) undo(*--change);
      throw;
    }
  }
  for (const File& folder : folders) ::fsync(folder.descriptor());
}

void Staging::apply(Change& change) {
  if (change.draft.empty()) {
    if (::unlink(change.target.c_str()) != 0 && errno != ENOENT)
      throw_errno(change.target, "remove");
  } else if (::rename(change.draft.c_str(), change.target.c_str()) != 0) {
    throw_errno(change.file.name(), "replace");
  }
}

void Staging::undo(const Change& change) {
  std::error_code ignored;  // The failure that led here is the one to report.
  if (!change.backup.empty()) fs::rename(change.backup, change.target, ignored);
  if (!change.had_old) fs::remove(change.target, ignored);
}

}  // namespace emend::host
