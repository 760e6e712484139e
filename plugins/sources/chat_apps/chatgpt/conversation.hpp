#pragma once

#include "sources/chat_apps/message_tree.hpp"

namespace emend::chat_apps::chatgpt {

/// Adds each node of a conversation's `mapping`.
void add_mapping(Json conversation, MessageTree& tree, const Call& call);

/// Adds a list of messages, each below the one before, and gives the last one's id. They are
/// numbered after `name`, since a comparison may hold one message twice.
Text add_chain(Json messages, std::string_view name, Text parent_id, MessageTree& tree,
               const Call& call);

}  // namespace emend::chat_apps::chatgpt
