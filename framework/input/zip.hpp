#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "emend/types.hpp"
#include "framework/input/stream.hpp"

struct zip;

namespace emend::host {

/// Which of a zip's files to read, if it has several.
struct ZipFilter {
  std::uint32_t (*takes)(emend_string name);  // A source's own choice, or null.
  bool json_only;                             // Otherwise, whether to go by names such as .json.
  bool quiet = false;
};

/// The files in a zip, by name, without the hidden ones that archivers add.
class ZipArchive {
 public:
  static bool starts(Stream& stream);

  ZipArchive(FileStream& stream, ZipFilter filter);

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
