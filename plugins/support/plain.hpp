// Any input as a chat, any output as a reply, and a reply as plain text.
#pragma once

#include <string_view>

#include "emend/call.hpp"

namespace emend::support {

MessageList as_messages(const Input& input, const Call& call);
/// The output must be present.
const Message& as_reply(const Output& output, const Call& call);

/// With its content parts, if it has any, as one text.
const Message* with_plain_text(const Message& message, const Call& call);
/// Its text alone, as UTF-8.
std::string_view content_of(const Message& message, const Call& call);
/// Its text, then a line of `name(arguments)` for each tool call. Ids are left out, being random.
std::string_view words_of(const Message& message, const Call& call);

/// Equal as values: in any order of keys, and with 1.0 the same as 1.
bool are_equivalent(Json a, Json b);

}  // namespace emend::support
