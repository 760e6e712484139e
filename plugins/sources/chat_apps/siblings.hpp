#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "emend/call.hpp"

namespace emend::chat_apps {

/// Says whether a turn, whose latest rating is given, has lost to an approved sibling.
using HasLost = std::function<bool(const Turn&, std::uint32_t rating)>;

/// Gives `lostTo` to turns that answer the same prompt as one that is rated up. `prompt_ids` has
/// one for each turn. A pick that a turn has already stays.
void pair_siblings(Session& session, std::span<const Text> prompt_ids, const HasLost& has_lost,
                   const Call& call);

inline bool is_rated_down(const Turn&, std::uint32_t rating) {
  return rating == EMEND_RATING_NEGATIVE;
}

}  // namespace emend::chat_apps
