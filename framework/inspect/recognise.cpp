#include "framework/inspect/recognise.hpp"

#include <vector>

#include "framework/base/wording.hpp"
#include "framework/input/json_files.hpp"
#include "framework/input/paths.hpp"
#include "framework/input/records.hpp"

namespace emend::host {

const Plugin& recognise_source(const std::string& path, Registry& registry) {
  std::vector<InputFile> inputs;
  for (const std::string& file : PathPattern{{}, path}.expand()) inputs.emplace_back(file);
  const StopFlag never;
  FileNames names;
  Block block;
  Arena arena;
  Records parsed;
  if (JsonFiles(inputs, names, never).next(block)) {
    block.load();
    parsed.parse(block, true, arena);
  }
  if (parsed.records.empty() && parsed.problems.empty())
    throw DataError(path + ": holds no records to recognise it by");
  if (parsed.records.empty()) {
    parsed.problems.front().place.line += block.lines_of != nullptr ? 1 : 0;
    throw DataError(parsed.problems.front().spelled());
  }

  std::vector<std::string> asked;
  for (const Plugin* plugin : registry.all()) {
    if (plugin->source.recognises == nullptr) continue;
    if (plugin->source.recognises(parsed.records.front().json) != 0) return *plugin;
    asked.push_back(plugin->name);
  }
  throw DataError(path + ": no source recognises its first record\n  asked: " + join(asked) +
                  "\n  `emend plugin show NAME` says what each reads");
}

}  // namespace emend::host
