// The file `.emend/reviews.jsonl`.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <set>
#include <span>
#include <string>

#include "emend/call.hpp"
#include "framework/base/file.hpp"
#include "framework/base/stop.hpp"
#include "framework/reviews/change.hpp"

namespace emend::host {

class ReviewLog {
 public:
  explicit ReviewLog(const std::filesystem::path& pipeline_folder);

  [[nodiscard]] const std::string& path() const { return path_; }

  /// Gives `take` each line that is new since the last call, until it returns. A torn line is
  /// passed over, and any other damage throws. False if the file has been replaced.
  bool read_on(const std::function<void(Json line)>& take);

  /// Hold it from before the last `read_on` until after `append`.
  [[nodiscard]] File lock(const StopFlag& stop) const;
  /// `members` are those of the line's object, past its id and time. Gives the id once the line is
  /// durable.
  std::string append(std::string_view members);

 private:
  std::filesystem::path folder_;
  std::string path_;
  File file_;
  std::uint64_t offset_ = 0;
  std::uint64_t lines_ = 0;
  bool ends_torn_ = false;
};

/// The members of a line that sets `fields` on its targets, or adds them as an example.
std::string spell_change(Json fields, std::span<const ReviewTarget> targets, bool adds);
/// The texts are copied into `call`.
ReviewTarget read_target(Json target, const Call& call);

/// Removes the fixes to a user's examples, and to those of these sessions that name no user. Gives
/// their number.
std::uint64_t erase_from_reviews(const std::filesystem::path& pipeline_folder,
                                 const std::string& user_hash,
                                 const std::set<std::string>& session_ids, const StopFlag& stop);

}  // namespace emend::host
