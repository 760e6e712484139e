// These applications edit a reply in place and leave its rating there. People correct what they
// rated down, so a thumbs-down may sit on the very text that they wanted.
#pragma once

#include <cstdint>

#include "emend/call.hpp"

/// The schema of the option, as a member of `properties`.
#define EMEND_TRUST_THUMBS_DOWN_OPTION                                          \
  R"("trustThumbsDown": {"type": "boolean", "default": false, "description": )" \
  R"("Keep a thumbs-down where an edit would have left no trace. Safe if nobody edits replies."})"

namespace emend::chat_apps {

inline constexpr Reason kRatingInDoubt{"rating_in_doubt",
                                       "ratings left out, as they may judge another text"};

/// What the data shows of changes to a reply whose original is lost.
enum class Change : std::uint8_t { kRuledOut, kUnknowable, kSeen };

class ThumbsDownRule {
 public:
  explicit ThumbsDownRule(Json options) : is_trusted_(options["trustThumbsDown"].boolean()) {}

  /// Whether a thumbs-down on such a reply stands. It counts one that does not.
  [[nodiscard]] bool keeps(Change change, const Call& call) const {
    if (change == Change::kRuledOut || (change == Change::kUnknowable && is_trusted_)) return true;
    call.count(change == Change::kSeen ? kRatingInDoubt : kUnproven);
    return false;
  }

 private:
  static constexpr Reason kUnproven{
      "thumbs_down_unproven",
      R"(thumbs-down left out, as they may sit on a correction; see "trustThumbsDown")"};

  bool is_trusted_;
};

}  // namespace emend::chat_apps
