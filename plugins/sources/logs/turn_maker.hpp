#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "sources/logs/transcript.hpp"
#include "support/content_id.hpp"
#include "support/session_builder.hpp"

namespace emend::logs {

/// Names the prompt that a transcript's last reply, or its pair, answers.
Text prompt_id(const Transcript& transcript, const Call& call);

/// Makes one session of transcripts. A turn's id comes from all that led to it, so transcripts
/// that begin alike share their first turns, and the rest become branches.
class TurnMaker {
 public:
  explicit TurnMaker(bool calls_are_turns) : calls_are_turns_(calls_are_turns) {}

  /// Gives an id for the whole transcript.
  support::ContentId add(const Transcript& transcript, const Call& call);
  /// Null if there are no turns. It leaves the maker empty.
  Session* finish(const Session& fields, const Call& call) { return builder_.finish(fields, call); }

 private:
  /// A walk down one branch.
  struct Path {
    support::ContentId content;
    Text last_turn = verbatim("");
    std::size_t next = 0;  // The first message that no turn holds yet.
    bool needs_context = false;
  };

  /// Gives the id of the last reply's turn, or none if that reply is no turn.
  Text add_branch(Path& path, MessageList messages, std::string_view salt, const Turn& shared,
                  const Call& call);
  void add_choices(Path& path, const Transcript& transcript, const Turn& shared, const Call& call);
  void mark_turns(MessageList messages);
  void judge(Text turn_id, const Feedback& feedback, const Call& call);

  bool calls_are_turns_;
  std::vector<bool> is_turn_;
  support::SessionBuilder builder_;
};

}  // namespace emend::logs
