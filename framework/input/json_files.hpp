#pragma once

#include <memory>
#include <span>

#include "framework/input/block.hpp"
#include "framework/input/source_files.hpp"

namespace emend::host {

/// The JSON records of a source's files, however each file lays them out.
class JsonFiles : public BlockReader {
 public:
  JsonFiles(std::span<InputFile> inputs, ZipFilter filter, FileNames& names, const StopFlag& stop)
      : files_(inputs, filter, stop), names_(&names) {}

  bool next(Block& block) override;
  /// Makes the next block the first of the next file.
  void skip_file() { cutter_.reset(); }

 private:
  SourceFiles files_;
  FileNames* names_;
  std::unique_ptr<BlockReader> cutter_;
};

}  // namespace emend::host
