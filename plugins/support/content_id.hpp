#pragma once

#include <string_view>

#include "emend/call.hpp"

namespace emend::support {

/// An id for what has none: 24 hexadecimal digits of a hash of its content. Stored ids depend on
/// this never changing.
class ContentId {
 public:
  ContentId& add(std::string_view bytes);
  ContentId& add(Text text) { return add(escaped(text)); }
  /// Its role, content and tool calls, but not their ids.
  ContentId& add(const Message& message);

  /// More may be added afterwards, as for the next turn of a conversation.
  [[nodiscard]] Text text(const Call& call) const;

 private:
  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;
};

}  // namespace emend::support
