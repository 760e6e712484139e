// What a reviewer can change. Each is durable when it returns, and gives the change's id. A bad
// request throws `UsageError`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "framework/workbench/workbench.hpp"

namespace emend::host {

struct NotFound : UsageError {
  using UsageError::UsageError;
};

/// The request was made against an older state.
struct Conflict : UsageError {
  using UsageError::UsageError;
};

struct Stored {
  std::string change;  // Empty if there was nothing to change.
  std::uint64_t total = 0;
  std::string id;  // Of an added example.
};

/// It changes whenever what a reviewer sees of the example does.
std::string version_of(const Visit& visit, const Reviews& reviews);

/// Throws `NotFound`.
Position position_of(const Catalog& catalog, std::string_view id);

/// `version` is empty unless it is given apart from the body.
Stored fix(Workbench& workbench, std::string_view id, std::string_view body,
           std::string_view version);
Stored fix_all(Workbench& workbench, const Filter& filter, std::string_view body);
Stored add_example(Workbench& workbench, std::string_view body);
Stored undo(Workbench& workbench, std::string_view body);

}  // namespace emend::host
