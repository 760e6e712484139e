#pragma once

#include <cstddef>
#include <vector>

#include "emend/types.hpp"
#include "framework/base/arena.hpp"

namespace emend::host {

/// Lists the messages that a turn answered. When turns are asked for down a conversation, their
/// lists are prefixes of one array, so a long session needs no more memory than a short one a turn.
class Contexts {
 public:
  /// The turn must be linked. The list lives in `arena`; call `clear` when that is cleared.
  MessageList of(const Turn& turn, Arena& arena);
  void clear();

 private:
  void append(const Message* message, Arena& arena);
  void append_own(const Turn& turn, Arena& arena);

  const Turn* last_ = nullptr;  // The array holds this turn's context, and can be extended.
  const Message** messages_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
  std::vector<const Turn*> ancestors_;
};

}  // namespace emend::host
