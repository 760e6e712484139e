#pragma once

#include "emend/call.hpp"

namespace emend::chat_apps::chatgpt {

/// The text as it reads without the marks that ChatGPT shows as citations and widgets.
Text without_citations(Text text, const Call& call);

}  // namespace emend::chat_apps::chatgpt
