#pragma once

#include <unordered_map>
#include <vector>

#include "support/jq.hpp"
#include "support/jq_paths.hpp"

namespace emend::support {

/// Sessions, turns and examples as jq values, with only the parts that an expression reads.
/// What many turns of a session share is converted once.
class JqViews {
 public:
  explicit JqViews(std::string_view expression) : paths_(expression) {}

  [[nodiscard]] bool reads(std::string_view key) const { return paths_.reads(key); }

  /// Call it before the things that it has seen are freed, as it knows them by their addresses.
  void clear();
  /// Call it before asking for a session, or any of its turns or examples.
  void enter(const Session* entered, const Call& call);

  /// These give the value of the key of their name.
  [[nodiscard]] JqValue session() const { return session_; }
  JqValue turn(const Turn& turn, const Call& call) { return turn_object(turn, false, call); }
  JqValue context(MessageList list, const Call& call);
  static JqValue rating(const Feedback* entry);
  /// A reply or an input, as a session has it: its content alone, unless it has more.
  JqValue body(const Message* message, const Call& call);

  /// The object that `evaluation_jsonl` writes.
  JqValue example(const Example& example, const Call& call);

 private:
  template <class Make>
  JqValue once(const void* address, Make make);
  JqValue message(const Message& message, const Call& call);
  JqValue messages(MessageList list, const Call& call);
  JqValue tools(const emend_json* list, const Call& call);
  JqValue feedback(const Turn& turn, const Call& call);
  JqValue turn_object(const Turn& turn, bool whole, const Call& call);
  JqValue input(const Input& input, const Call& call);

  JqPaths paths_;
  const Session* entered_ = nullptr;
  JqValue session_;
  std::unordered_map<const void*, JqValue> converted_;
  std::vector<const Message*> last_messages_;
  JqValue last_context_ = JqValue::array();
};

}  // namespace emend::support
