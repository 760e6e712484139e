#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "framework/input/stream.hpp"

struct zip;

namespace emend::host {

/// The files in a zip, by name, without the hidden ones that archivers add.
class ZipArchive {
 public:
  static bool starts(Stream& stream);

  /// With `json_only`, a zip of several files gives only those named as JSON is.
  ZipArchive(FileStream& stream, bool json_only);

  /// Null after the last. The stream must not outlive the archive.
  std::unique_ptr<Stream> next();

 private:
  struct Discard {
    void operator()(zip* archive) const;
  };

  std::string name_;
  std::unique_ptr<zip, Discard> archive_;
  std::vector<std::pair<std::string, std::uint64_t>> remaining_;  // The next is at the back.
};

}  // namespace emend::host
