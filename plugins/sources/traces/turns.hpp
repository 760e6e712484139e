#pragma once

#include <vector>

#include "sources/traces/exchange.hpp"

namespace emend::traces {

/// The turns of a session's model calls. Each has the context that its own call was sent. A call
/// for tools becomes steps of the call that goes on from it, unless it has feedback of its own.
emend_turn_list make_turns(std::vector<Exchange> exchanges, const Call& call);

}  // namespace emend::traces
