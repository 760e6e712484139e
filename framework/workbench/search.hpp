#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "framework/engine/consumer.hpp"
#include "framework/workbench/shelves.hpp"

namespace emend::host {

/// Finds words in any letter case, in text that is not decoded.
class Needle {
 public:
  /// The words must be UTF-8, and not empty.
  explicit Needle(std::string_view words);

  [[nodiscard]] bool is_in(Text text) const;

 private:
  [[nodiscard]] bool is_at(std::string_view text, std::size_t at) const;

  // Spelled as `Text` is. A character takes the same bytes in both.
  std::string as_given_;
  std::string other_case_;
  std::vector<std::size_t> ends_;  // Of the characters.
};

/// Sets `Shelf::found` for each batch that it is given.
class Search : public Consumer {
 public:
  Search(const Pipeline& pipeline, std::string_view words, std::vector<Shelf>& shelves)
      : pipeline_(&pipeline), needle_(words), shelves_(&shelves) {}

  void start() override {}
  std::unique_ptr<Lane> open_lane() override;

 private:
  const Pipeline* pipeline_;
  Needle needle_;
  std::vector<Shelf>* shelves_;
};

}  // namespace emend::host
