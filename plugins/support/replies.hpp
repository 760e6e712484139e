// When a reply says nothing, and when two say the same.
#pragma once

#include "emend/call.hpp"

namespace emend::support {

/// The text of a content part, or absent for an image or the like.
Text text_of_part(Json part);

/// Unicode's White_Space property.
bool is_space(char32_t c);

/// Only white space, and no tool calls.
bool is_blank(const Message& reply);

/// They differ at most in surrounding white space, in CRLF against LF, in their reasoning, and in
/// their tool calls' ids and the spacing of their arguments.
bool are_the_same(const Message& a, const Message& b, const Call& call);

/// Equal in all but their reasoning, their weights and the ids of tool calls.
bool are_identical(MessageList a, MessageList b);
bool are_identical(Json a, Json b);

}  // namespace emend::support
