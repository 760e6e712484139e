#pragma once

#include "sources/chat_apps/answer.hpp"

namespace emend::chat_apps::openwebui {

/// From `content` or `originalContent`, where `<details>` blocks hold reasoning and tool calls.
Answer read_marked_up(Text content, const Call& call);

/// What an assistant message says now.
Answer read_answer(Json message, const Call& call);

/// A filter or an action wrote `originalContent`: the editor never does so when it saves `output`.
bool is_rewritten_by_program(Json message, const Call& call);

}  // namespace emend::chat_apps::openwebui
