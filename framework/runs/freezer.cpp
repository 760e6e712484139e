#include "framework/runs/freezer.hpp"

#include <array>
#include <boost/json/parse.hpp>
#include <map>

#include "framework/base/state.hpp"
#include "framework/curation/content_hash.hpp"
#include "framework/export/empty_export.hpp"
#include "framework/export/exporter.hpp"
#include "framework/runs/job_identity.hpp"

namespace emend::host {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

constexpr std::size_t kTrain = 0;
constexpr std::array<std::uint32_t, 2> kSides{EMEND_SPLIT_TRAIN, EMEND_SPLIT_TEST};

struct Contents {
  json::array example_ids;
  std::map<std::string, std::string> sessions;  // From each id to its hash.
  json::array input_hashes;

  void take(Contents& later) {
    for (json::value& id : later.example_ids) example_ids.push_back(std::move(id));
    for (json::value& hash : later.input_hashes) input_hashes.push_back(std::move(hash));
    sessions.merge(later.sessions);
    later = {};
  }
};

/// With a limit, one pass only meets the candidates, and a second writes those that were drawn.
class Freezer : public Exporter {
 public:
  Freezer(const Pipeline& pipeline, const Training& training)
      : Exporter(pipeline),
        sampler(training.sample),
        training_(&training),
        writes_(!training.sample.limit) {}

  Sampler sampler;
  std::array<Contents, 2> contents;

 private:
  class FreezeLane : public ExportLane {
   public:
    explicit FreezeLane(Freezer& freezer)
        : ExportLane(freezer.outputs()), freezer_(&freezer), trainer_(freezer.training_->trainer) {}

   private:
    void narrow(std::size_t side, Encoder& encoder, Batch& batch) override {
      const Sampler& sampler = freezer_->sampler;
      encoder.check(trainer_, trainer_.plugin().trainer.check, batch);
      if (side == kTrain && freezer_->drawn_) {
        encoder.keep_if(
            [&sampler](const Example& example, std::size_t) { return sampler.selects(example); });
      } else if (side == kTrain) {
        candidates_.clear();
        for (const Example* example : encoder.examples())
          candidates_.push_back(sampler.candidate(*example));
      }
      if (!freezer_->writes_) encoder.keep_if([](const Example&, std::size_t) { return false; });
      Contents& found = found_.at(side) = {};
      for (const Example* example : encoder.examples()) {
        found.example_ids.emplace_back(to_string(example->id));
        found.input_hashes.emplace_back(hash_question(example->input));
        const auto [session, is_new] = found.sessions.try_emplace(to_string(session_of(*example)));
        if (is_new) session->second = hash_session(*example, freezer_->pipeline());
      }
    }

    void commit(Batch& batch) override {
      ExportLane::commit(batch);
      for (const Sampler::Candidate& candidate : candidates_) freezer_->sampler.add(candidate);
      for (std::size_t side = 0; side < kSides.size(); ++side)
        freezer_->contents.at(side).take(found_.at(side));
    }

    Freezer* freezer_;
    Instance trainer_;
    std::vector<Sampler::Candidate> candidates_;
    std::array<Contents, 2> found_;
  };

  void start() override {
    Exporter::start();
    contents = {};
    if (!drawn_) sampler.clear();
  }

  bool needs_another_pass() override {
    if (writes_) return false;
    sampler.draw();
    return writes_ = drawn_ = true;
  }

  std::unique_ptr<Lane> open_lane() override { return std::make_unique<FreezeLane>(*this); }

  const Training* training_;
  bool writes_;
  bool drawn_ = false;
};

json::object describe_sampling(const SampleRule& rule, const Sampler& sampler) {
  std::uint64_t candidates = 0;
  std::uint64_t selected = 0;
  json::object strata;
  for (const auto& [name, stratum] : sampler.strata()) {
    candidates += stratum.candidates;
    selected += stratum.selected;
    strata[name] = {{"candidates", stratum.candidates}, {"selected", stratum.selected}};
  }
  return {{"candidateCount", candidates},
          {"selectedCount", selected},
          {"limit", rule.limit ? json::value(*rule.limit) : json::value()},
          {"by", rule.by},
          {"seed", rule.seed},
          {"strata", std::move(strata)}};
}

json::object describe_side(const ExportResult& result, Contents& contents) {
  json::array session_ids;
  json::array session_hashes;
  for (const auto& [id, hash] : contents.sessions) {
    session_ids.emplace_back(id);
    session_hashes.emplace_back(hash);
  }
  return {{"rows", result.rows},
          {"refused", result.refused},
          {"fingerprint", result.fingerprint},
          {"sha256", result.files.front().sha256},
          {"exampleIds", std::move(contents.example_ids)},
          {"inputHashes", std::move(contents.input_hashes)},
          {"sessionIds", std::move(session_ids)},
          {"sessionHashes", std::move(session_hashes)}};
}

}  // namespace

Frozen freeze(const Pipeline& pipeline, const Training& training, const fs::path& folder,
              const RunOptions& options) {
  Pipeline writing = pipeline;
  writing.exports.clear();
  writing.writes_state = true;
  for (const std::uint32_t side : kSides) {
    ExportStep& step = writing.exports.emplace_back(training.format);
    step.path = folder / (std::string(kSplitNames.at(side)) + ".jsonl");
    step.split = side;
    step.provenance = Provenance::kSidecar;
    step.skips_refused = step.needs_digests = true;
  }
  Freezer freezer(writing, training);
  ExportReport report = freezer.run(options);
  if (report.exports[kTrain].rows == 0) {
    throw DataError("there is nothing to learn from: " +
                    explain_empty(writing.exports[kTrain], report.exports[kTrain], report));
  }

  json::object datasets;
  json::array files;
  for (std::size_t side = 0; side < kSides.size(); ++side) {
    datasets[kSplitNames.at(kSides.at(side))] =
        describe_side(report.exports[side], freezer.contents.at(side));
    for (const auto& [path, size, sha256] : report.exports[side].files) {
      files.push_back(json::object{
          {"name", fs::path(path).filename().string()}, {"size", size}, {"sha256", sha256}});
    }
  }
  const Plugin& trainer = *training.trainer.plugin;
  json::object manifest{
      {"id", folder.filename().string()},
      {"createdAt", time_now()},
      {"model", training.model},
      {"method", training.method},
      {"tuning", training.tuning},
      {"trainer", json::object{{"use", trainer.name},
                               {"version", trainer.about.version},
                               {"options", json::parse(training.trainer.options)}}},
      {"launcher", training.launcher},
      {"jobHash", hash_job(training, report.exports[kTrain].fingerprint)},
      {"dataset",
       json::object{
           {"id", pipeline.name}, {"schema", "chat"}, {"set", kSetNames.at(training.format.set)}}},
      {"format", training.format.plugin->name},
      {"formatOptions", json::parse(training.format.options)},
      {"split", json::parse(pipeline.split->as_given)},
      {"sampling", describe_sampling(training.sample, freezer.sampler)},
      {"files", std::move(files)},
      {"datasets", std::move(datasets)}};
  return {std::move(report), std::move(manifest)};
}

}  // namespace emend::host
