#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "emend/call.hpp"
#include "emend/writer.hpp"
#include "policies/overlap/profile.hpp"

namespace emend::overlap {

/// All that is known of some messages.
struct Digest {
  void add(const Digest& more);

  template <std::size_t Bins>
  operator BasicPassage<Bins>() const {
    return {wording, static_cast<std::uint32_t>(words_alone), words, Sketch<Bins>(minima)};
  }

  Hash bytes = 0;
  Hash wording = 0;
  Hash words_alone = 0;
  Hash frame = 0;
  std::uint32_t words = 0;
  Figures figures;
  Minima<> minima;
};

/// Writes an example's note: its `Profile`; unless `exact` is set, its `Body`, `Bands`,
/// `Instructions` and any `Rival`; and then its id.
///
/// What the examples of a session share is read once.
class Profiler {
 public:
  explicit Profiler(Settings settings) : settings_(settings) {}

  void forget_addresses();
  void write(const Example& example, Writer& note, const Call& call);

 private:
  struct History {
    Digest instructions;
    Digest conversation;
  };

  void add(const Message& message, Digest& digest) const;
  void add_instruction(const Message& message, Digest& digest);
  void add_tools(const emend_json* tools, Digest& digest, const Call& call);
  const Digest& digest_of_reply(const Message& reply);
  const History& history_of(const Input& input, const Call& call);
  [[nodiscard]] Bands bands_of(const Body& body, const Digest& conversation, const Digest& reply,
                               const Digest* rival) const;

  Settings settings_;
  std::unordered_map<Hash, Digest> instructions_;  // By content, as sessions repeat them.

  // Of the current session.
  const Session* session_ = nullptr;
  std::unordered_map<const Message*, Digest> replies_;
  std::unordered_map<Hash, History> histories_;  // By the addresses of the tools and messages.
  std::vector<Hash> prefixes_;
};

}  // namespace emend::overlap
