// Puts a reviewer's inputs into a session, so that they reach the turns below too.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "framework/reviews/overlay.hpp"
#include "framework/reviews/reviews.hpp"

namespace emend::host {

/// `inputs` holds each turn's, oldest first. `copy` and `reviews` are changed.
void apply_new_inputs(const Session& session, std::span<const std::vector<Touch>> inputs,
                      Session& copy, std::span<Review> reviews, const Call& call);

/// The messages of a turn's context that come before its own.
MessageList history_of(const Turn& turn, const Call& call);

/// What `ReviewTarget::history` is for a new input.
std::optional<std::size_t> kept_history(MessageList history, MessageList input);

}  // namespace emend::host
