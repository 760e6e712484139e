#include "policies/feedback/include_rule.hpp"

#include "emend/time.hpp"
#include "emend/writer.hpp"
#include "support/write_messages.hpp"

namespace emend::feedback {
namespace {

using support::JqValue;

JqValue word(std::string_view text) {
  return JqValue(jv_string_sized(text.data(), static_cast<int>(text.size())));
}

JqValue time(Time at) {
  if (at.known == 0) return JqValue();
  const auto text = format_time(at);
  return word({text.data(), text.size()});
}

JqValue rating(const Feedback* entry) {
  switch (entry != nullptr ? entry->rating : std::uint32_t{EMEND_RATING_ABSENT}) {
    case EMEND_RATING_POSITIVE: return word("positive");
    case EMEND_RATING_NEGATIVE: return word("negative");
    case EMEND_RATING_NUMBER: return JqValue(jv_number(entry->score));
    default: return JqValue();
  }
}

/// Null for no items, as for a list that the session leaves out.
template <class Items, class Convert>
JqValue list_of(const Items& items, Convert convert) {
  JqValue list = items.size > 0 ? JqValue::array() : JqValue();
  for (const auto& item : items) list.append(convert(item));
  return list;
}

JqValue texts(emend_text_list list, const Call& call) {
  return list_of(list, [&call](Text text) { return JqValue::from(text, call); });
}

}  // namespace

JqValue IncludeRule::message(const Message& message, const Call& call) {
  JqValue& known = messages_[&message];
  if (known.is_null()) {
    Buffer json;
    support::write_message(message, {support::Weight::kOwn, true}, json.writer());
    known = JqValue::from(call.parse(json.bytes()), call);
  }
  return known;
}

JqValue IncludeRule::messages(MessageList list, const Call& call) {
  return list_of(list, [&](const Message* item) { return message(*item, call); });
}

JqValue IncludeRule::body(const Message* message, const Call& call) {
  if (message == nullptr) return JqValue();
  if (message->tool_calls.size > 0 || present(message->reasoning))
    return this->message(*message, call);
  return message->parts != nullptr ? JqValue::from(message->parts, call)
                                   : JqValue::from(message->text, call);
}

JqValue IncludeRule::feedback(const Turn& turn, const Call& call) {
  return list_of(turn.feedback, [&](const Feedback& entry) {
    return JqValue::object()
        .set("at", time(entry.at))
        .set("rating", entry.rating == EMEND_RATING_WITHDRAWN ? word("none") : rating(&entry))
        .set("preferred", body(entry.preferred, call))
        .set("lostTo", JqValue::from(entry.lost_to, call))
        .set("tags", texts(entry.tags, call))
        .set("comment", JqValue::from(entry.comment, call));
  });
}

JqValue IncludeRule::turn_object(const Turn& turn, bool whole, const Call& call) {
  JqValue object = JqValue::object();
  const auto add = [&](const char* key, auto make) {
    if (whole || paths_.reads("turn", key)) object.set(key, make());
  };
  add("id", [&] { return JqValue::from(turn.id, call); });
  add("parent",
      [&] { return JqValue::from(turn.parent != nullptr ? turn.parent->id : verbatim(""), call); });
  add("at", [&] { return time(turn.at); });
  add("status", [&] { return word(kStatusNames.at(turn.status)); });
  add("system", [&] { return body(turn.system, call); });
  add("tools", [&] { return JqValue::from(turn.tools, call); });
  add("context", [&] { return messages(turn.context, call); });
  add("input", [&] { return body(turn.input, call); });
  add("steering",
      [&] { return list_of(turn.steering, [&](const Message* m) { return body(m, call); }); });
  add("steps", [&] { return messages(turn.steps, call); });
  add("reply", [&] { return body(turn.reply, call); });
  add("feedback", [&] { return feedback(turn, call); });
  add("traceIds", [&] { return texts(turn.trace_ids, call); });
  add("responder", [&] { return JqValue::from(turn.responder, call); });
  add("model", [&] { return JqValue::from(turn.model, call); });
  add("attributes", [&] { return JqValue::from(turn.attributes, call); });
  return object;
}

void IncludeRule::enter(const Session& session, const Call& call) {
  if (!messages_.empty()) messages_ = decltype(messages_)();
  session_ = paths_.reads("session") ? JqValue::object() : JqValue();
  const auto add = [&](const char* key, auto make) {
    if (paths_.reads("session", key)) session_.set(key, make());
  };
  add("id", [&] { return JqValue::from(session.id, call); });
  add("user", [&] { return JqValue::from(session.user, call); });
  add("system", [&] { return body(session.system, call); });
  add("tools", [&] { return JqValue::from(session.tools, call); });
  add("attributes", [&] { return JqValue::from(session.attributes, call); });
  add("turns", [&] {
    return list_of(session.turns, [&](const Turn& turn) { return turn_object(turn, true, call); });
  });
}

bool IncludeRule::selects(const Turn& turn, const Message* edit, const Call& call) {
  JqValue input = JqValue::object();
  input.set("session", session_);
  if (paths_.reads("turn")) input.set("turn", turn_object(turn, false, call));
  if (paths_.reads("context")) input.set("context", messages(call.context_of(turn), call));
  if (paths_.reads("rating")) input.set("rating", rating(turn.latest_rating));
  if (paths_.reads("preferred")) input.set("preferred", body(edit, call));
  return test_.holds(std::move(input));
}

}  // namespace emend::feedback
