#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "framework/curation/example_maker.hpp"
#include "framework/engine/groundwork.hpp"

namespace emend::host {

/// Takes a batch's items through the reviews, the policies and the split, to examples. Use one for
/// each worker.
class Curator {
 public:
  explicit Curator(const Pipeline& pipeline);

  /// It applies the first `policies` of those that do not sort.
  void curate(Batch& batch, const Consumer& consumer, const ConversationStarts& starts,
              const Groundwork& groundwork, std::size_t policies);

 private:
  /// The examples of one subject that have not been dropped yet.
  struct Survivors {
    std::size_t count = 0;
    const Reason* first_drop = nullptr;
  };

  void sort(Batch& batch);
  void add_turns(const Item& item, const emend_decision* decisions, const Consumer& consumer,
                 Batch& batch);
  void add_ready_made(const Item& item, const ConversationStarts& starts, Batch& batch);
  void add(const Example* example, const Item& item, const Review* review, Batch& batch);
  void apply(std::size_t index, const void* whole, Batch& batch);
  void drop(const Intervention& intervention, Batch& batch);

  Instance sorter_;
  bool has_disliked_;
  std::vector<Instance> policies_;
  std::optional<Splitter> splitter_;
  ExampleMaker maker_;
  std::vector<const Session*> sessions_;
  std::vector<const Item*> session_items_;
  std::vector<Survivors> survivors_;  // For each subject so far.
};

}  // namespace emend::host
