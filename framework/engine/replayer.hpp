#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "framework/engine/converter.hpp"
#include "framework/engine/curator.hpp"
#include "framework/engine/recording.hpp"

namespace emend::host {

/// Curates recorded blocks again, under the reviews as they are now. The block after the recorded
/// ones holds the examples that reviewers have added. One call at a time.
class Replayer {
 public:
  enum class Policies : std::uint8_t { kOnlySort, kAll };

  Replayer(const Pipeline& pipeline, const Recording& recording, const Groundwork& groundwork,
           unsigned threads, const StopFlag* stop);

  [[nodiscard]] std::vector<std::size_t> all_blocks() const;
  /// The consumer is not started. Throws `RecordingOutdated`.
  void replay(std::span<const std::size_t> blocks, Consumer& consumer, Policies policies);

 private:
  struct Worker {
    Batch batch;
    std::map<const SourceStep*, Converter> converters;
    std::optional<Curator> curator;
  };

  void convert(std::size_t number, Worker& worker) const;

  const Pipeline* pipeline_;
  const Recording* recording_;
  const Groundwork* groundwork_;
  const StopFlag* stop_;
  std::deque<Worker> workers_;
};

}  // namespace emend::host
