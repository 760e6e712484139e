#include "framework/base/draft_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "framework/base/state.hpp"

namespace emend::host {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMarker = "draft";

void remove_if_abandoned(const fs::path& folder) {
  const int descriptor = ::open((folder / kMarker).c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return;
  const File marker(descriptor, folder);
  // Its owner removes the marker before it lets go of it.
  if (::flock(descriptor, LOCK_EX | LOCK_NB) == 0 && marker.status().st_nlink > 0)
    fs::remove_all(folder);
}

}  // namespace

DraftFolder::DraftFolder(const fs::path& pipeline_folder, const char* kind, const StopFlag& stop) {
  const fs::path state = make_state_folder(pipeline_folder);
  const File alone = lock(state / "lock", stop);
  fs::create_directories(state / kind);
  for (const fs::path& folder : fs::directory_iterator(state / kind)) remove_if_abandoned(folder);
  path_ = state / kind / new_id();
  if (!fs::create_directory(path_)) throw DataError(path_.string() + ": exists already; try again");
  marker_ = lock(path_ / kMarker, stop);
}

DraftFolder::~DraftFolder() {
  std::error_code ignored;
  if (!kept_) fs::remove_all(path_, ignored);
}

void DraftFolder::keep() {
  fs::remove(path_ / kMarker);
  ::fsync(File::open(path_).descriptor());
  kept_ = true;
}

std::vector<fs::path> DraftFolder::kept_in(const fs::path& pipeline_folder, const char* kind) {
  const fs::path parent = state_folder(pipeline_folder) / kind;
  std::vector<fs::path> kept;
  for (const fs::path& folder :
       fs::exists(parent) ? fs::directory_iterator(parent) : fs::directory_iterator()) {
    std::error_code gone;
    if (fs::is_directory(folder) && !fs::is_empty(folder, gone) && !gone &&
        !fs::exists(folder / kMarker))
      kept.push_back(folder);
  }
  return kept;
}

}  // namespace emend::host
