#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "emend/call.hpp"

namespace emend::host {

struct LinkError {
  std::string field;
  std::string message;
};

/// Checks a session from any source, and sets the members of its turns that are the host's.
class Linker {
 public:
  std::optional<LinkError> link(Session& session, const Call& call);

 private:
  std::optional<LinkError> index_turns(Session& session, const Call& call);
  std::optional<LinkError> link_turn(const Session& session, Turn& turn) const;
  std::optional<LinkError> settle_feedback(Turn& turn) const;
  [[nodiscard]] const Turn* find(Text id) const;

  std::vector<const Turn*> by_id_;
};

}  // namespace emend::host
