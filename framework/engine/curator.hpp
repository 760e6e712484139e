#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "framework/curation/example_maker.hpp"
#include "framework/engine/consumer.hpp"
#include "framework/engine/surveys.hpp"
#include "framework/pipeline/pipeline.hpp"

namespace emend::host {

/// Takes a batch's items through the policies and the split, to examples. Use one for each worker.
class Curator {
 public:
  explicit Curator(const Pipeline& pipeline);

  void curate(Batch& batch, const Consumer& consumer, const ConversationStarts& starts,
              const Surveys& surveys);

 private:
  /// The examples of one turn that policies have not dropped yet.
  struct Survivors {
    std::size_t count = 0;
    const Reason* first_drop = nullptr;
  };

  void sort(Batch& batch);
  void add_examples(const Item& item, const emend_decision* decisions, const Consumer& consumer,
                    Batch& batch);
  void add(const Example* example, const Item& item, Batch& batch);
  void apply(std::size_t index, const void* whole, Batch& batch);

  Instance sorter_;
  bool has_disliked_;
  std::vector<Instance> policies_;
  std::optional<Splitter> splitter_;
  ExampleMaker maker_;
  std::vector<const Session*> sessions_;
  std::vector<std::size_t> session_records_;
  std::vector<Survivors> survivors_;
  std::vector<std::size_t> survivors_of_;  // An index into `survivors_` for each example.
};

}  // namespace emend::host
