#pragma once

#include "framework/curation/linker.hpp"
#include "framework/engine/batch.hpp"
#include "framework/pipeline/pipeline.hpp"

namespace emend::host {

/// Turns a batch's block into items through a source plugin. Use one for each worker.
class Converter {
 public:
  explicit Converter(const SourceStep& source) : source_(&source), instance_(source) {}

  /// Bad records end up in `batch.parsed.problems`, in the order of their lines.
  /// Round 0 is for `convert`, and the others for `assemble`.
  void convert(Batch& batch, std::uint64_t round);

 private:
  void take(const emend_yield& yield, Batch& batch);
  [[nodiscard]] Text prefixed(Text id, const Call& call) const;

  const SourceStep* source_;
  Instance instance_;
  Linker linker_;
};

}  // namespace emend::host
