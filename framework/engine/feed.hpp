// The host's side of `emend_feed`.
#pragma once

#include <deque>
#include <span>

#include "framework/input/input_file.hpp"
#include "framework/input/record_store.hpp"
#include "framework/pipeline/pipeline.hpp"

namespace emend::host {

/// What a plugin's `read` came to.
struct Fed {
  /// Records that it emitted, or else a file of JSON for the host to read.
  struct Segment {
    RecordStore emitted;
    InputFile* json = nullptr;
    std::uint64_t bytes_before = 0;
  };

  std::deque<Segment> segments;
  std::deque<InputFile> program_outputs;
  Counts notes;
};

void read_by_plugin(const SourceStep& step, std::span<InputFile> files, FileNames& names,
                    const StopFlag& stop, Fed& fed);

}  // namespace emend::host
