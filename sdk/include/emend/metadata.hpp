// The order of keys in an example's `source` and `metadata`, whoever makes them.
#pragma once

#include <initializer_list>
#include <string_view>

namespace emend {

inline const std::initializer_list<std::string_view> kSourceKeys{"kind", "conversationId"};
inline const std::initializer_list<std::string_view> kMetadataKeys{
    "source", "sessionId", "turnId", "at",       "responder", "model",
    "user",   "tags",      "target", "provider", "modelId"};

}  // namespace emend
