// Finds the messages in what an application logged as a call's input and output.
#pragma once

#include <cstdint>
#include <vector>

#include "sources/traces/parts.hpp"

namespace emend::traces {

struct Answer {
  const Message* message = nullptr;  // Null only if the call did not complete.
  std::uint32_t status = EMEND_TURN_COMPLETED;
};

/// One model call.
struct Exchange {
  Text trace{};
  Text id{};
  Text model{};
  Time at{};
  std::vector<const Message*> prompt;
  std::vector<Json> tools;
  std::vector<Answer> answers;  // Alternatives; at least one.
  std::vector<Feedback> feedback;
};

/// Throws `LeftOut`.
Exchange read_exchange(const Span& span, const Call& call);

/// The one reply in an output or a correction, or null. An application's own wrapping, such as
/// `{"answer": …}`, is taken off unless the reply that it stands for, `original`, is JSON too.
const Message* read_lone_reply(Json value, const Message* original, const Call& call);

}  // namespace emend::traces
