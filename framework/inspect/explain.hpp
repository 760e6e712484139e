#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "framework/engine/engine.hpp"

namespace emend::host {

struct Ruling {
  std::string policy;  // Empty if the host decided.
  std::string code;
  std::string description;
};

struct SetOutcome {
  std::uint32_t set;
  bool included;
  Ruling ruling;
};

struct ExportOutcome {
  std::string path;
  bool written;
  std::string why;
};

/// What became of one turn, or of one ready-made example.
struct Explanation {
  std::string id;
  std::string place;
  std::uint32_t split;
  std::optional<Ruling> left_out;
  std::vector<SetOutcome> sets;
  std::vector<ExportOutcome> exports;
};

/// `id` is an example's, or a session's for all of its turns. Throws if there is no such thing.
std::vector<Explanation> explain(const Pipeline& pipeline, std::string_view id,
                                 const RunOptions& options);

}  // namespace emend::host
