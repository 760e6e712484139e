#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "framework/engine/consumer.hpp"
#include "framework/pipeline/pipeline.hpp"
#include "framework/workbench/facet.hpp"

namespace emend::host {

/// What is kept in memory of one block: 12 bytes for each turn or ready-made example.
struct Shelf {
  std::vector<std::uint64_t> ids;  // As `hash_id` gives them.
  std::vector<std::uint32_t> facets;
  std::uint64_t sessions = 0;
  bool has_ready_made = false;
  std::optional<std::vector<bool>> found;  // By the latest search.
};

inline std::uint64_t hash_id(Text id) { return hash_bytes(escaped(id)).low; }

/// The expected output, or else the rejected one.
inline const Output& reply_of(const Example& example) {
  return present(example.expected) ? example.expected : example.rejected;
}

/// Makes a shelf of each batch that it is given, in place of the one with that number.
class Shelves : public Consumer {
 public:
  Shelves(const Pipeline& pipeline, std::span<const ExportStep> formats)
      : pipeline_(&pipeline), formats_(formats) {}

  void start() override { shelves.clear(); }
  std::unique_ptr<Lane> open_lane() override;

  std::vector<Shelf> shelves;
  std::vector<Facet> facets;

 private:
  class ShelvingLane;

  const Pipeline* pipeline_;
  std::span<const ExportStep> formats_;
  std::unordered_map<Hash128, std::uint32_t, Hash128::Hasher> facet_numbers_;
};

}  // namespace emend::host
