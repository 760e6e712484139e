#include <spdlog/fmt/fmt.h>

#include <filesystem>
#include <iostream>

#include "cli/command.hpp"
#include "cli/report.hpp"
#include "framework/base/staging.hpp"
#include "framework/base/wording.hpp"
#include "framework/inspect/recognise.hpp"
#include "framework/json/spelling.hpp"

namespace emend::cli {
namespace {

constexpr const char* kPipelineFile = "pipeline.json";
constexpr const char* kStarterFile = "sessions.jsonl";

constexpr std::string_view kPipeline =
    R"(// Paths are relative to this file. `emend plugin show NAME` lists a plugin's options.
{{
  // A path is a file, a glob or a list of them. With "onError": "skip", bad records are counted
  // and listed, and do not stop the run.
  "sources": [{{"use": {source}, "path": {path}}}],

  // Corrected replies become training rows, preference pairs and eval cases. Replies rated positive
  // become training rows, and with "positive" eval cases too.
  "curate": [{{"use": "feedback", "positive": true}}],

  // A whole session goes to one side, and new data never moves old. "by": "user" keeps all of a
  // person's sessions together.
  "split": {{"train": 0.9, "heldout": 0.1, "seed": 1}},

  // `emend plugin list` shows the other formats. A path that ends in .gz or .zst is compressed.
  "exports": [
    {{"use": "openai_chat_sft", "path": "out/sft.jsonl"{skip}}},
    {{"use": "preference_chat_dpo", "path": "out/dpo.jsonl"{skip}}},
    {{"use": "evaluation_jsonl", "path": "out/eval.jsonl"}}
  ]
}}
)";

constexpr std::string_view kStarterSessions =
    R"({"id":"s1","turns":[{"input":"When do you open?","reply":"At nine.","feedback":[{"rating":"positive"}]}]}
{"id":"s2","turns":[{"input":"Where is order 1042?","reply":"I cannot know that.","feedback":[{"preferred":"It ships on Friday."}]}]}
{"id":"s3","turns":[{"input":"Do you ship abroad?","reply":"Maybe.","feedback":[{"rating":"negative"}]}]}
{"id":"s15","turns":[{"input":"Can I return a gift?","reply":"No.","feedback":[{"preferred":"Yes, within 30 days."}]}]}
)";

bool is_taken(const char* path) {
  return std::filesystem::exists(std::filesystem::symlink_status(path));
}

int run(const Arguments& arguments) {
  if (is_taken(kPipelineFile))
    throw host::UsageError(std::string(kPipelineFile) +
                           " exists already; move it away to start anew");
  const std::string data = arguments.operands.empty() ? kStarterFile : arguments.operands.front();
  if (data == host::kStandardInput)
    throw host::UsageError("name a file; standard input would be used up by looking at it");
  if (!host::is_utf8(data))
    throw host::UsageError(
        "the file's name is not UTF-8, so a pipeline cannot name it; rename the file");
  for (const char* own : {kPipelineFile, "out/sft.jsonl", "out/sft.jsonl.provenance"}) {
    if (host::PathPattern{{}, data}.would_match(own))
      throw host::UsageError(data + " would match " + own +
                             " too; narrow it, or move the chats into a folder");
  }
  const bool writes_starter = arguments.operands.empty() && !is_taken(kStarterFile);
  host::Registry registry;
  const std::string source =
      writes_starter ? "sessions" : host::recognise_source(data, registry).name;

  // Ready-made examples are offered to every export, and few fit them all.
  const std::string_view skip = source == "examples" ? R"(, "incompatible": "skip")" : "";
  host::Staging staging;
  staging.create(kPipelineFile)
      .write_at(0, fmt::format(fmt::runtime(kPipeline), fmt::arg("source", host::quote(source)),
                               fmt::arg("path", host::quote(data)), fmt::arg("skip", skip)));
  if (writes_starter) staging.create(kStarterFile).write_at(0, kStarterSessions);
  staging.commit();

  if (arguments.has("json")) {
    print_json({{"pipeline", kPipelineFile}, {"source", source}, {"path", data}});
    return 0;
  }
  std::cout << "Wrote " << kPipelineFile
            << (writes_starter ? ", and a few invented chats in " + data
                               : ", which reads " + data + " with the source " + source)
            << ".\n\nNext:\n  emend summary " << kPipelineFile << "\n  emend export "
            << kPipelineFile << "\n";
  return 0;
}

}  // namespace

Command init_command() {
  return {
      "init",
      "[FILE]",
      "Write a commented pipeline.json for a file of chats.",
      "It finds the source that reads FILE, which may be a quoted glob. Without FILE it writes a\n"
      "small sessions.jsonl to start from. It never overwrites a file.\n",
      {kJsonOption},
      run};
}

}  // namespace emend::cli
