#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "framework/engine/converter.hpp"
#include "framework/export/export.hpp"
#include "framework/input/json_files.hpp"

namespace emend::host {

struct FrozenCases {
  ExportReport report;
  std::uint64_t count = 0;
  std::uint64_t sessions = 0;
  std::uint64_t trained_cases = 0;  // Left out, as a run has had their sessions.
  std::uint64_t trained_sessions = 0;
  std::vector<std::string> same_input;  // Ids of cases whose input is also a training row's.
};

/// Writes the held-out cases that no run has seen. Throws if there are none.
FrozenCases freeze_cases(const Pipeline& pipeline, const std::filesystem::path& file,
                         const RunOptions& options);

/// One of the times that a case is asked.
struct Attempt {
  const Example* example;
  std::size_t index;  // The case's, times the repeats, plus the repeat's.
};

/// Hands out a file's cases in order. Safe from several threads.
class CaseReader {
 public:
  struct Attempts {
    std::vector<Attempt> list;
    std::shared_ptr<const Batch> memory;
  };

  CaseReader(const Pipeline& pipeline, const std::filesystem::path& file, std::size_t repeats,
             const StopFlag& stop);

  /// Up to `most`. None at the end.
  Attempts next(std::size_t most);

 private:
  SourceStep step_;
  Converter converter_;
  InputFile input_;
  FileNames names_;
  JsonFiles blocks_;
  std::size_t repeats_;
  std::mutex mutex_;
  std::shared_ptr<Batch> batch_;
  std::size_t taken_in_batch_ = 0;
  std::size_t taken_ = 0;
};

}  // namespace emend::host
