#pragma once

#include "emend/call.hpp"

namespace emend::traces {

/// Langfuse moves attachments to its own storage, and leaves a token in their place.
inline bool refers_to_media(Text text) {
  return escaped(text).find("@@@langfuseMedia:") != std::string_view::npos;
}

/// The part as OpenAI spells it. None if it has no such spelling, or its data is not in the file.
Json read_attachment(Json part, const Call& call);

}  // namespace emend::traces
