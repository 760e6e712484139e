// What the workbench can filter and count by.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace emend::host {

enum class SubjectKind : std::uint8_t { kTurn, kReadyMade, kAdded };

/// Few of these describe millions of turns, so a turn needs only the number of its own.
struct Facet {
  struct Marks {
    std::uint64_t refused;  // A bit for each of the catalog's formats.
    std::uint8_t sets;      // A bit for each that it is in.
    std::uint8_t split;
    std::uint8_t band;
    SubjectKind kind;
    bool is_selected;  // It is in a set, or would be but for a policy or an exclusion.
    bool is_reviewed;
    bool is_stale;
    bool unused;
  };

  Marks marks;
  std::string left_out;  // A reason code, or empty.
  std::string why;
  std::string model;
  std::vector<std::string> tags;

  [[nodiscard]] bool is_in(std::size_t set) const { return (marks.sets >> set & 1U) != 0; }
};

/// Empty members ask nothing.
struct Filter {
  static constexpr const char* kAnyReason = "any";
  static constexpr const char* kKeptToo = "all";

  std::string words;
  std::string tag;
  std::string model;
  std::string left_out;  // Without it, only what is in a set matches.
  std::optional<std::size_t> set;
  std::optional<std::size_t> split;
  std::optional<std::size_t> band;
  std::optional<bool> is_reviewed;
  std::optional<bool> is_stale;
  std::uint64_t refused_by = 0;

  /// All but the words.
  [[nodiscard]] bool admits(const Facet& facet) const {
    const Facet::Marks& marks = facet.marks;
    const bool has_reason = left_out == kKeptToo || left_out == facet.left_out ||
                            (left_out == kAnyReason && !facet.left_out.empty());
    return has_reason && (tag.empty() || std::ranges::count(facet.tags, tag) > 0) &&
           (model.empty() || model == facet.model) && (!set || facet.is_in(*set)) &&
           (!split || split == marks.split) && (!band || band == marks.band) &&
           (!is_reviewed || is_reviewed == marks.is_reviewed) &&
           (!is_stale || is_stale == marks.is_stale) &&
           (refused_by == 0 || (refused_by & marks.refused) != 0);
  }
};

}  // namespace emend::host
