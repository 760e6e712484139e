// Gives libFuzzer's input to ./pipeline.json as its source's file, and to every `recognise`.
#include <cstdint>
#include <fstream>

#include "framework/engine/recognise.hpp"
#include "framework/inspect/summary.hpp"

namespace {

using namespace emend::host;

const Pipeline& pipeline() {
  static const Pipeline loaded = load_pipeline({"pipeline.json"});
  return loaded;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names these.

// libFuzzer sees only the coverage of plugins that are loaded before it starts.
extern "C" int LLVMFuzzerInitialize(int*, char***) {
  pipeline().registry->all();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::vector<std::string>& files = pipeline().sources.front().files;
  std::ofstream(files.front(), std::ios::binary)
      .write(reinterpret_cast<const char*>(data), static_cast<std::streamsize>(size));
  try {
    recognise(files, *pipeline().registry);
    summarise(pipeline(), {.threads = 1});
  } catch (const DataError&) {
    // Refusing bad input is right. Any other exception is a finding.
  }
  return 0;
}

// NOLINTEND(readability-identifier-naming)
