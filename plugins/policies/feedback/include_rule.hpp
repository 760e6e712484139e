#pragma once

#include <unordered_map>

#include "support/jq.hpp"
#include "support/jq_paths.hpp"

namespace emend::feedback {

/// The `include` option: a jq test over `{session, turn, context, rating, preferred}`.
class IncludeRule {
 public:
  explicit IncludeRule(Json expression) : test_(expression), paths_(expression.string()) {}

  /// Call it before asking about a session's turns.
  void enter(const Session& session, const Call& call);
  bool selects(const Turn& turn, const Message* edit, const Call& call);

 private:
  using JqValue = support::JqValue;

  JqValue message(const Message& message, const Call& call);
  JqValue messages(MessageList list, const Call& call);
  JqValue body(const Message* message, const Call& call);
  JqValue feedback(const Turn& turn, const Call& call);
  JqValue turn_object(const Turn& turn, bool whole, const Call& call);

  support::JqTest test_;
  support::JqPaths paths_;
  JqValue session_;
  std::unordered_map<const Message*, JqValue> messages_;  // A message is in many contexts.
};

}  // namespace emend::feedback
