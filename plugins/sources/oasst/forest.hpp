#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "emend/source.hpp"

namespace emend::oasst {

/// One OpenAssistant message.
struct Post {
  Json json;
  Text id{};
  Text parent_id{};
  Text user{};
  Text text{};
  Text model{};
  Time at{};
  std::optional<double> rank;
  bool is_assistant = false;
  const Reason* removed = nullptr;  // Why it is left out, with all below it.
};

/// Throws `BadValue` for a record of another shape.
Post read_post(Json message);

/// Makes a session of each tree among some messages.
class Forest {
 public:
  /// A message that comes again replaces its earlier copy.
  void add(const Post& post, const Call& call);
  /// `tree_id`, if present, is the id of the one session.
  void yield_sessions(Yield& yield, const Call& call, Text tree_id = {});

 private:
  struct Node {
    Post post;
    std::vector<std::size_t> replies;
    bool visited = false;
  };

  void link();
  void leave_out(std::size_t top, const Reason& why, const Call& call);
  std::vector<std::size_t> remaining_replies(std::size_t parent, Yield& yield, const Call& call);
  void add_turns(std::size_t prompt, Text parent_turn, const std::vector<std::size_t>& replies,
                 const Call& call);
  Session* make_session(std::size_t root, Yield& yield, const Call& call);

  std::vector<Node> nodes_;
  std::unordered_map<std::string_view, std::size_t> by_id_;
  std::vector<Turn> turns_;
};

}  // namespace emend::oasst
