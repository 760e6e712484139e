#pragma once

#include <string>

#include "emend/source.hpp"

namespace emend::chat_apps::openwebui {

bool is_webui_database(const std::string& path);

/// Emits the open file's chats and feedback as the exports spell them.
void emit_database(Feed& feed, const std::string& name);

}  // namespace emend::chat_apps::openwebui
