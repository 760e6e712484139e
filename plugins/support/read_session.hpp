#pragma once

#include "emend/call.hpp"

namespace emend::support {

/// Reads a record in the `sessions` shape. The host checks how its turns refer to each other.
Session* read_session(Json record, const Call& call);

}  // namespace emend::support
