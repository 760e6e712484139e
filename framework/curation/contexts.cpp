#include "framework/curation/contexts.hpp"

#include <algorithm>

#include "emend/json.hpp"

namespace emend::host {

void Contexts::clear() {
  last_ = nullptr;
  messages_ = nullptr;
  size_ = capacity_ = 0;
}

MessageList Contexts::of(const Turn& turn, Arena& arena) {
  if (&turn == last_) return {messages_, size_};
  if (last_ != nullptr && (last_->has_context != 0 || last_->system != turn.system))
    last_ = nullptr;

  ancestors_.clear();
  const Turn* above = turn.has_context != 0 ? nullptr : turn.parent;
  for (; above != nullptr && above != last_; above = above->parent) {
    if (above->status == EMEND_TURN_COMPLETED) ancestors_.push_back(above);
  }
  if (above != nullptr) {
    append(above->reply, arena);
  } else {
    clear();
    for (const Message* message : turn.context) append(message, arena);
    const Message* system = turn.has_context != 0 ? nullptr : turn.system;
    if (system != nullptr && (system->text.size > 0 || Json(system->parts).size() > 0))
      append(system, arena);
  }
  std::ranges::reverse(ancestors_);
  for (const Turn* ancestor : ancestors_) {
    append_own(*ancestor, arena);
    append(ancestor->reply, arena);
  }
  append_own(turn, arena);
  last_ = turn.status == EMEND_TURN_COMPLETED ? &turn : nullptr;
  return {messages_, size_};
}

void Contexts::append_own(const Turn& turn, Arena& arena) {
  if (turn.input != nullptr) append(turn.input, arena);
  for (const Message* message : turn.steering) append(message, arena);
  for (const Message* message : turn.steps) append(message, arena);
}

void Contexts::append(const Message* message, Arena& arena) {
  if (size_ == capacity_) {
    capacity_ = std::max<std::size_t>(8, 2 * capacity_);
    auto* larger = reinterpret_cast<const Message**>(arena.allocate(capacity_ * sizeof(void*)));
    std::copy_n(messages_, size_, larger);
    messages_ = larger;
  }
  messages_[size_++] = message;
}

}  // namespace emend::host
