// Names the field at fault, as in `turns[2].feedback[0].rating`.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "framework/json/parser.hpp"

namespace emend::host {

struct Diagnosis {
  std::size_t offset;
  std::string field;
  std::string_view problem;
};

/// Finds the place and the field of a document's first fault.
Diagnosis diagnose(std::string_view json, const SyntaxError& error);

enum class PathStyle { kField, kPointer };

/// The path from `root` to `node`, and on to `key` if that is not empty. A node from another tree
/// counts as the root.
std::string path_to(const emend_json* root, const emend_json* node, std::string_view key,
                    PathStyle style);

}  // namespace emend::host
