#include "framework/workbench/shelves.hpp"

#include <algorithm>
#include <deque>

#include "emend/length.hpp"
#include "framework/export/encoder.hpp"
#include "framework/inspect/outcomes.hpp"
#include "framework/inspect/summary.hpp"

namespace emend::host {
namespace {

/// A facet that still points into its batch.
struct Draft {
  Facet::Marks marks;
  const Reason* left_out;
  const Example* example;

  [[nodiscard]] Hash128 hash(Buffer& bytes) const {
    bytes.clear();
    Writer out = bytes.writer();
    out.raw({reinterpret_cast<const char*>(&marks), sizeof marks});
    out.raw(left_out != nullptr ? left_out->code : "").string(model_of(*example));
    out.json(example->tags);
    return hash_bytes(bytes.bytes());
  }

  [[nodiscard]] Facet finish() const {
    Facet facet{marks, {}, {}, to_string(model_of(*example)), {}};
    if (left_out != nullptr) facet.left_out = left_out->code;
    if (left_out != nullptr && left_out->description != nullptr) facet.why = left_out->description;
    for (const Json tag : Json(example->tags)) facet.tags.push_back(tag.string());
    return facet;
  }
};

Facet::Marks marks_of(const Outcome& outcome, const Example& example, std::size_t length) {
  Facet::Marks marks{};
  for (std::size_t set = 0; set < outcome.kept.size(); ++set)
    marks.sets |= outcome.kept.at(set) != nullptr ? 1U << set : 0U;
  marks.split = static_cast<std::uint8_t>(example.split);
  marks.band = static_cast<std::uint8_t>(band_of(length));
  marks.kind = outcome.turn != nullptr  ? SubjectKind::kTurn
               : outcome.item->is_added ? SubjectKind::kAdded
                                        : SubjectKind::kReadyMade;
  marks.is_selected = outcome.first_made() != nullptr;
  marks.is_reviewed = outcome.review != nullptr && outcome.review->is_reviewed();
  marks.is_stale = outcome.review != nullptr && outcome.review->stale != 0;
  return marks;
}

}  // namespace

class Shelves::ShelvingLane : public Lane {
 public:
  explicit ShelvingLane(Shelves& owner) : owner_(&owner), presenter_(*owner.pipeline_) {
    for (const ExportStep& format : owner.formats_) encoders_.emplace_back(format);
  }

  void prepare(Batch& batch, const std::function<void()>&) override {
    const Call call = batch.call.services();
    const std::vector<Outcome> outcomes = outcomes_of(batch);
    shelf_ = {{}, {}, batch.totals.sessions, batch.totals.ready_made > 0, {}};
    shelf_.ids.reserve(outcomes.size());
    drafts_.clear();
    lengths_.clear();
    for (const Outcome& outcome : outcomes) {
      const Example& example = presenter_.present(outcome, call);
      const std::size_t length = lengths_.of(example.input) + length_of(reply_of(example));
      shelf_.ids.push_back(hash_id(example.id));
      drafts_.push_back({marks_of(outcome, example, length), outcome.left_out(), &example});
    }
    mark_refusals(batch);
    hashes_.clear();
    for (const Draft& draft : drafts_) hashes_.push_back(draft.hash(scratch_));
  }

  void commit(Batch& batch) override {
    shelf_.facets.reserve(drafts_.size());
    for (std::size_t i = 0; i < drafts_.size(); ++i) {
      const auto [known, is_new] =
          owner_->facet_numbers_.try_emplace(hashes_[i], owner_->facets.size());
      if (is_new) owner_->facets.push_back(drafts_[i].finish());
      shelf_.facets.push_back(known->second);
    }
    owner_->shelves.resize(std::max(owner_->shelves.size(), batch.number + 1));
    owner_->shelves[batch.number] = std::move(shelf_);
  }

 private:
  void mark_refusals(Batch& batch) {
    for (std::size_t format = 0; format < encoders_.size(); ++format) {
      encoders_[format].select(batch);
      std::size_t next = 0;  // Refusals come in the examples' order.
      for (const Refusal& refusal : encoders_[format].refusals) {
        while (batch.examples[next]->id != refusal.id) ++next;
        drafts_[batch.subjects[next]].marks.refused |= std::uint64_t{1} << format;
      }
    }
  }

  Shelves* owner_;
  Presenter presenter_;
  std::deque<Encoder> encoders_;
  InputLengths lengths_;
  Shelf shelf_;
  std::vector<Draft> drafts_;
  std::vector<Hash128> hashes_;
  Buffer scratch_;
};

std::unique_ptr<Lane> Shelves::open_lane() { return std::make_unique<ShelvingLane>(*this); }

}  // namespace emend::host
