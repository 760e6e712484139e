#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "framework/engine/report.hpp"
#include "framework/input/block.hpp"
#include "framework/input/record_store.hpp"
#include "framework/input/records.hpp"
#include "framework/plugins/instance.hpp"

namespace emend::host {

/// A few bytes that stand for a session, or a ready-made example, when its id comes again.
struct Identity {
  std::array<std::uint32_t, 3> id;
  std::uint32_t opening;  // A hash of the first input; 0 if there is none yet.
};

/// A session or a ready-made example.
struct Item {
  std::size_t record;
  const Session* session;
  const Example* example;
  Identity identity;

  [[nodiscard]] Text id() const { return session != nullptr ? session->id : example->id; }
};

/// A policy dropped or rewrote an example.
struct Intervention {
  const Example* example;  // As the policy got it.
  std::size_t policy;      // Its index in the pipeline's.
  emend_verdict verdict;
};

/// A plugin failed on one record. Its place is known once the batch's turn has come.
struct RecordFailure : DataError {
  RecordFailure(const PluginFailure& cause, std::size_t index) : DataError(cause), record(index) {}
  std::size_t record;
};

/// One block, and all that a worker makes of it. Everything in it lives until `clear`.
struct Batch {
  Block block;
  Records parsed;
  emend_call call;

  std::vector<Item> items;
  HeldRecords held;  // For the next round.

  std::vector<emend_decision> decisions;  // For each turn of each session among the items.
  std::vector<const Example*> examples;
  std::vector<std::size_t> origins;  // The record of each example.
  std::vector<Intervention> drops;
  std::vector<Intervention> rewrites;

  Totals totals;
  Tally left_out;
  Tally dropped;

  std::uint64_t first_line = 0;  // What to add to the places' lines. Set when the turn has come.

  [[nodiscard]] Place place_of(std::size_t record) const {
    Place place = parsed.places[record];
    place.line += first_line;
    return place;
  }

  /// Calls a plugin about some of the batch; `record_of` maps a failure's item to its record.
  template <class Function, class Argument, class RecordOf>
  void invoke(const Instance& instance, Function function, Argument* argument, std::size_t count,
              RecordOf record_of) {
    try {
      instance.invoke(function, call, argument);
    } catch (const PluginFailure& failure) {
      if (failure.problem.item >= count) throw;
      throw RecordFailure(failure, record_of(failure.problem.item));
    }
  }

  void clear() {
    block.clear();
    call.clear();
    items.clear();
    held.clear();
    decisions.clear();
    examples.clear();
    origins.clear();
    drops.clear();
    rewrites.clear();
    totals = {};
    left_out.clear();
    dropped.clear();
  }
};

}  // namespace emend::host
