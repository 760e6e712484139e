#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "framework/engine/engine.hpp"
#include "framework/engine/replayer.hpp"
#include "framework/inspect/outcomes.hpp"
#include "framework/workbench/shelves.hpp"

namespace emend::host {

/// A pipeline and its sources, as they were read once.
struct Snapshot {
  explicit Snapshot(Pipeline loaded);

  /// A bit for each.
  [[nodiscard]] std::uint64_t formats_named(std::string_view name) const;

  Pipeline pipeline;
  /// The exports for all sides of the split, and then each other format that needs no options.
  std::vector<ExportStep> formats;
  Recording recording;
};

/// Of a turn or a ready-made example, in source order.
struct Position {
  std::uint32_t shelf = 0;
  std::uint32_t row = 0;

  /// It keeps their order.
  [[nodiscard]] std::uint64_t as_cursor() const { return std::uint64_t{shelf} << 32 | row; }
};

/// One turn or ready-made example, for as long as its block is loaded.
struct Visit {
  Batch& batch;
  const Outcome& outcome;
  const Example& example;
  const Facet& facet;
  Base base;
};

/// Finds any turn or example of a snapshot, with its fixes, and holds none of their text.
class Catalog {
 public:
  enum class News : std::uint8_t { kTakenIn, kOutdatesSurveys, kOutdatesAll };

  Catalog(std::shared_ptr<Snapshot> snapshot, const RunOptions& options);

  /// Fills it, and the snapshot, from the sources.
  Report read_sources(RunOptions options);
  /// Fills it from the snapshot. That may be in use by other threads.
  void read_snapshot();
  /// Safe from any thread.
  void stop() { stop_.request(); }

  /// Takes in the reviews that are new.
  News catch_up();

  [[nodiscard]] const std::shared_ptr<Snapshot>& snapshot() const { return snapshot_; }
  [[nodiscard]] const Pipeline& pipeline() const { return snapshot_->pipeline; }
  Reviews& reviews() { return groundwork_.reviews; }
  [[nodiscard]] const std::vector<Facet>& facets() const { return shelves_.facets; }
  [[nodiscard]] std::uint64_t sessions() const;

  [[nodiscard]] std::optional<Position> find(Text id) const;
  /// Calls `take` with each match and its facet's number, in order, and with each id once.
  void match(const Filter& filter, const std::function<void(Position, std::uint32_t)>& take);
  /// The positions must be in order.
  void visit(std::span<const Position> positions, Replayer::Policies policies,
             const std::function<void(const Visit&)>& take);

 private:
  void mark_outdated(std::span<const ReviewChange* const> changes);
  void search(const std::string& words);

  std::shared_ptr<Snapshot> snapshot_;
  StopFlag stop_;
  Groundwork groundwork_;
  Replayer replayer_;
  Shelves shelves_;
  std::vector<std::size_t> outdated_;  // Shelves.
  std::string searched_;
};

}  // namespace emend::host
