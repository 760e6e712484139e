#include "framework/export/export.hpp"

#include <algorithm>
#include <atomic>
#include <deque>

#include "framework/base/wording.hpp"
#include "framework/export/destination.hpp"

namespace emend::host {
namespace {

constexpr std::size_t kMostRefusalsListed = 20;

struct Refused {
  std::uint64_t count = 0;
  std::vector<std::string> listed;
};

/// What one pass writes to.
struct Outputs {
  explicit Outputs(const Pipeline& pipeline)
      : guard(require_writable_exports(pipeline)), refused(pipeline.exports.size()) {
    for (const ExportStep& step : pipeline.exports) destinations.emplace_back(step, staging, guard);
  }

  OutputGuard guard;
  Staging staging;
  std::deque<Destination> destinations;
  std::vector<Refused> refused;
  std::atomic<bool> doomed = false;  // From then on, refusals are only counted.
};

class ExportLane : public Lane {
 public:
  ExportLane(const Pipeline& pipeline, Outputs& outputs)
      : steps_(&pipeline.exports), outputs_(&outputs) {
    for (const ExportStep& step : pipeline.exports) encoders_.emplace_back(step);
  }

  void prepare(Batch& batch, const std::function<void()>& await_turn) override {
    for (std::size_t i = 0; i < encoders_.size(); ++i) {
      Encoder& encoder = encoders_[i];
      encoder.select(batch);
      if (outputs_->doomed) continue;
      encoder.encode(batch, [&] {
        await_turn();
        batch.call.stop->throw_if_requested();
        for (const PendingWrite& write : outputs_->destinations[i].accept(encoder.rows))
          write.perform();
        encoder.rows.clear();
      });
    }
  }

  void commit(Batch& batch) override {
    writes_.clear();
    for (std::size_t i = 0; i < encoders_.size(); ++i) {
      for (const Refusal& refusal : encoders_[i].refusals) {
        Refused& refused = outputs_->refused[i];
        if (!(*steps_)[i].skips_refused) outputs_->doomed = true;
        if (refused.count++ >= kMostRefusalsListed) continue;
        refused.listed.push_back(batch.place_of(refusal.record).spelled() + ": " +
                                 std::string(escaped(refusal.id)) + ": " +
                                 std::string(refusal.why));
      }
      for (const PendingWrite& write : outputs_->destinations[i].accept(encoders_[i].rows))
        writes_.push_back(write);
    }
  }

  void finish() override {
    for (const PendingWrite& write : writes_) write.perform();
  }

 private:
  const std::vector<ExportStep>* steps_;
  Outputs* outputs_;
  std::deque<Encoder> encoders_;
  std::vector<PendingWrite> writes_;
};

class Exporter : public Consumer {
 public:
  explicit Exporter(const Pipeline& pipeline) : pipeline_(&pipeline) {}

  [[nodiscard]] bool wants(std::uint32_t set, std::uint32_t split) const override {
    return std::ranges::any_of(pipeline_->exports, [=](const ExportStep& step) {
      return step.takes_set(set) && step.takes_split(split);
    });
  }

  void start() override {
    outputs_.reset();
    outputs_ = std::make_unique<Outputs>(*pipeline_);
  }

  std::unique_ptr<Lane> open_lane() override {
    return std::make_unique<ExportLane>(*pipeline_, *outputs_);
  }

  std::vector<ExportResult> commit() {
    if (outputs_->doomed) throw DataError(describe_refusals());
    std::vector<ExportResult> results;
    for (Destination& destination : outputs_->destinations) {
      const Refused& refused = outputs_->refused[results.size()];
      destination.finish();
      results.push_back({destination.fingerprint().rows(), refused.count,
                         refused.listed.empty() ? "" : refused.listed.front(),
                         destination.fingerprint().spelled()});
    }
    outputs_->staging.commit();
    return results;
  }

 private:
  [[nodiscard]] std::string describe_refusals() const {
    std::vector<std::string> lines;
    for (std::size_t i = 0; i < pipeline_->exports.size(); ++i) {
      const ExportStep& step = pipeline_->exports[i];
      const auto& [count, listed] = outputs_->refused[i];
      if (count == 0 || step.skips_refused) continue;
      lines.push_back(step.path + ": " + step.plugin->title() + " refuses " +
                      counted(count, "example"));
      for (const std::string& refusal : listed) lines.push_back("  " + refusal);
      if (count > listed.size())
        lines.push_back("  and " + grouped(count - listed.size()) + " more");
    }
    lines.emplace_back(
        R"(Nothing was written. Fix them, or give the export "incompatible": "skip".)");
    return join(lines, "\n");
  }

  const Pipeline* pipeline_;
  std::unique_ptr<Outputs> outputs_;
};

}  // namespace

ExportReport export_pipeline(const Pipeline& pipeline, const RunOptions& options) {
  Exporter exporter(pipeline);
  Report report = run_pipeline(pipeline, exporter, options);
  if (options.stop != nullptr) options.stop->throw_if_requested();
  return {std::move(report), exporter.commit()};
}

}  // namespace emend::host
