#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "emend/call.hpp"

namespace emend::logs {

/// One of a logged response's alternatives. A failed request has one without a reply.
struct Choice {
  const Message* reply;
  std::uint32_t status;
};

/// What one record holds: a list of messages, which a pair or a response may continue.
struct Transcript {
  MessageList messages{};
  /// Both or neither. Each ends with a reply.
  MessageList chosen{};
  MessageList rejected{};
  /// With these, `messages` is a request, whose own replies belong to earlier records.
  std::span<const Choice> choices;
  /// On the last reply, or the first choice.
  std::optional<Feedback> feedback;

  Text id{};
  Text user{};
  Time at{};
  Text model{};
  Text response_id{};
  const emend_json* tools = nullptr;
  const emend_json* attributes = nullptr;

  [[nodiscard]] bool is_pair() const { return chosen.size > 0; }
};

inline bool is_reply(const Message* message) { return message->role == EMEND_ROLE_ASSISTANT; }

inline bool ends_with_reply(MessageList list) { return list.size > 0 && is_reply(end(list)[-1]); }

MessageList concatenated(MessageList first, MessageList second, const Call& call);

/// Puts a record's `system` column first, unless the messages begin with one of their own.
void add_system(Transcript& transcript, Json system, const Call& call);

/// Continues the transcript with two alternatives. Either may repeat the prompt, as both must then.
/// The values are for messages about them.
void set_pair(Transcript& transcript, MessageList chosen, Json chosen_at, MessageList rejected,
              Json rejected_at, const Call& call);

/// The record's members that are not chat, for `include` to read.
const emend_json* other_members(Json record, const Call& call);

}  // namespace emend::logs
