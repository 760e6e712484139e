#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "emend/types.hpp"
#include "framework/base/arena.hpp"

namespace emend::host {

/// Trees of `emend_json`, one after another.
using Tape = std::vector<emend_json>;

struct SyntaxError {
  std::size_t offset;  // Not before the first fault. `diagnose` narrows it down.
  std::string_view problem;
};

/// Validates every byte of a JSON document and lays it out as a flat tree, without decoding its
/// text. Use one parser for each thread.
class JsonParser {
 public:
  JsonParser();
  ~JsonParser();

  /// Appends the tree to `tape`, or nothing if it fails. The tree points into `json`, which needs
  /// `kPadding` after it, and into `arena`.
  std::optional<SyntaxError> parse(std::string_view json, Tape& tape, Arena& arena);

  /// A tree that lives wholly in `arena`, or null if the bytes are not JSON.
  const emend_json* parse_copy(std::string_view json, Arena& arena);

  /// How many were replaced by U+FFFD since the last time this was asked.
  std::uint64_t take_lone_surrogates();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace emend::host
