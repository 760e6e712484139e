#include "framework/curation/linker.hpp"

#include <algorithm>
#include <cstring>

namespace emend::host {
namespace {

/// Shorter ids first, so that "1" to "10", or "t1" to "t10", come sorted already.
bool comes_before(Text a, Text b) {
  return a.size != b.size ? a.size < b.size : escaped(a) < escaped(b);
}

LinkError in_turn(const Session& session, const Turn& turn, const LinkError& error) {
  return {"turns[" + std::to_string(&turn - session.turns.data) + "]." + error.field,
          error.message};
}

template <class Has>
const Feedback* latest(emend_feedback_list entries, bool by_time, Has has) {
  const Feedback* found = nullptr;
  for (const Feedback& entry : entries) {
    if (has(entry) &&
        (found == nullptr || !by_time || entry.at.microseconds >= found->at.microseconds))
      found = &entry;
  }
  return found;
}

}  // namespace

std::optional<LinkError> Linker::link(Session& session, const Call& call) {
  if (session.id.size == 0) return LinkError{"id", "must not be empty"};
  if (auto error = index_turns(session, call)) return error;
  for (Turn& turn : session.turns) {
    if (const auto error = link_turn(session, turn)) return in_turn(session, turn, *error);
  }
  return std::nullopt;
}

std::optional<LinkError> Linker::index_turns(Session& session, const Call& call) {
  by_id_.clear();
  for (Turn& turn : session.turns) {
    if (!present(turn.id)) turn.id = call.keep(std::to_string(by_id_.size() + 1));
    if (turn.id.size == 0) return in_turn(session, turn, {"id", "must not be empty"});
    by_id_.push_back(&turn);
  }
  const auto out_of_order = [](const Turn* a, const Turn* b) {
    return !comes_before(a->id, b->id);
  };
  if (std::ranges::adjacent_find(by_id_, out_of_order) == by_id_.end()) return std::nullopt;

  std::ranges::sort(by_id_, comes_before, &Turn::id);
  const auto twin = std::ranges::adjacent_find(by_id_, out_of_order);
  if (twin == by_id_.end()) return std::nullopt;
  return in_turn(session, *std::max(twin[0], twin[1]), {"id", "is the id of an earlier turn too"});
}

const Turn* Linker::find(Text id) const {
  const auto found = std::ranges::lower_bound(by_id_, id, comes_before, &Turn::id);
  return found != by_id_.end() && (*found)->id == id ? *found : nullptr;
}

std::optional<LinkError> Linker::link_turn(const Session& session, Turn& turn) const {
  turn.parent = !present(turn.parent_id) && &turn != session.turns.data ? &turn - 1 : nullptr;
  if (turn.parent_id.size > 0) {
    turn.parent = find(turn.parent_id);
    if (turn.parent == nullptr) return LinkError{"parent", "names no turn of this session"};
    if (turn.parent >= &turn) return LinkError{"parent", "must name an earlier turn"};
  }
  if (turn.system == nullptr)
    turn.system = turn.parent != nullptr ? turn.parent->system : session.system;
  if (turn.tools == nullptr)
    turn.tools = turn.parent != nullptr ? turn.parent->tools : session.tools;

  if (turn.status == EMEND_TURN_COMPLETED) {
    if (turn.reply == nullptr) return LinkError{"reply", "is required in a completed turn"};
    if (turn.input == nullptr && turn.steps.size == 0 && turn.context.size == 0) {
      return LinkError{"input", "is required in a completed turn that has no steps or context"};
    }
  }
  return settle_feedback(turn);
}

std::optional<LinkError> Linker::settle_feedback(Turn& turn) const {
  bool by_time = true;
  for (const Feedback& entry : turn.feedback) {
    by_time &= entry.at.known != 0;
    if (present(entry.lost_to) && find(entry.lost_to) == nullptr) {
      return LinkError{"feedback[" + std::to_string(&entry - turn.feedback.data) + "].lostTo",
                       "names no turn of this session"};
    }
  }
  const Feedback* edit = latest(turn.feedback, by_time,
                                [](const Feedback& entry) { return entry.preferred != nullptr; });
  const Feedback* loss =
      latest(turn.feedback, by_time, [](const Feedback& entry) { return present(entry.lost_to); });
  turn.latest_rating = latest(turn.feedback, by_time, [](const Feedback& entry) {
    return entry.rating != EMEND_RATING_ABSENT;
  });
  turn.latest_edit = edit != nullptr ? edit->preferred : nullptr;
  turn.lost_to = loss != nullptr ? find(loss->lost_to) : nullptr;
  return std::nullopt;
}

}  // namespace emend::host
