#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "policies/redact/rules.hpp"
#include "policies/redact/texts.hpp"

namespace emend::redact {

/// Puts placeholders into examples. Each message or JSON value is searched once in a batch, and is
/// copied again only for an example that numbers its placeholders differently.
class Rewriter {
 public:
  explicit Rewriter(const Rules& rules);

  void start_batch();
  /// Numbers the example's values. False if it has none.
  bool survey(const Example& example, const Call& call);
  /// Of the example last surveyed: its replacements by kind, and the example with them made.
  [[nodiscard]] std::span<const std::uint64_t> counts() const { return counts_; }
  Example rewrite(const Example& example, const Call& call);

 private:
  struct Placeholder {
    std::uint32_t kind = 0;
    std::uint32_t number = 0;  // 0 leaves the text as it is.
    bool operator==(const Placeholder&) const = default;
    bool operator<(Placeholder other) const {
      return std::tie(kind, number) < std::tie(other.kind, other.number);
    }
  };

  struct Value {
    std::uint64_t last_sure_in = 0;  // The example for which `placeholder` holds.
    Placeholder placeholder;
  };

  struct Occurrence {
    Value* value;
    std::uint32_t text;  // Which of its piece's texts it is in.
    std::uint32_t begin;
    std::uint32_t end;
    std::uint32_t kind;
    bool is_sure;
    std::uint8_t number_depth;
    Placeholder placeholder;
  };

  /// A message, a JSON value or a text, in which something was found.
  struct Piece {
    std::vector<Occurrence> occurrences;
    std::vector<Placeholder> held;    // Those that are in its text already.
    const void* rewritten = nullptr;  // With the placeholders that `occurrences` now have.
  };

  template <class Visit>
  void for_each_piece_after_messages(Example& example, Visit visit);
  template <class Walk>
  Piece* search(const void* address, Walk walk, const Call& call);
  template <class Walk>
  const void* rewritten(Piece& piece, Walk walk, const Call& call);

  void add(const sensitive::Finding& finding, std::uint32_t text, Piece& piece);
  void search_messages(MessageList messages, const Call& call);
  void note_sure_values(const Piece& piece);
  void number(Piece& piece, bool counts_repeats);
  MessageList rewrite_messages(MessageList messages, const Call& call);
  Text replace(Text text, std::span<const Occurrence> occurrences, const Call& call) const;
  [[nodiscard]] std::uint32_t kind_named(std::string_view name) const;
  [[nodiscard]] std::string spell(Placeholder placeholder) const;

  const Rules& rules_;
  sensitive::Finder finder_;
  std::vector<std::uint32_t> first_of_name_;  // By kind.

  // For the batch.
  std::unordered_map<std::string, Value> values_;
  std::unordered_map<const void*, Piece*> searched_;  // Null if nothing was found.
  std::deque<Piece> pieces_;
  MessageList context_{};
  std::vector<std::pair<std::size_t, Piece*>> context_pieces_;  // With their positions.
  std::span<const Message*> shared_list_;                       // Contexts are prefixes of it.
  std::size_t shared_size_ = 0;

  // For the example.
  std::uint64_t example_ = 0;
  std::vector<Piece*> later_pieces_;
  std::vector<std::uint32_t> last_numbers_;
  std::vector<std::uint64_t> counts_;
  std::vector<const Message*> list_;
  std::vector<Placeholder> held_;
  bool has_sure_values_ = false;
};

}  // namespace emend::redact
