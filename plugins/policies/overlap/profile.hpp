// What `dedupe` keeps of an example in place of its text.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "policies/overlap/hashing.hpp"
#include "policies/overlap/sketch.hpp"

namespace emend::overlap {

struct Settings {
  double threshold;
  bool exact;
};

/// The numbers and operators of a text.
struct Figures {
  void add(Hash figure) {
    in_order = mix(in_order, figure);
    ++count;
    ++tally[(figure >> 32) % tally.size()];
  }

  void add(const Figures& more) {
    if (more.count == 0) return;
    in_order = mix(in_order, more.in_order);
    count += more.count;
    for (std::size_t i = 0; i < tally.size(); ++i) tally[i] += more.tally[i];
  }

  Hash in_order = 0;
  std::uint32_t count = 0;
  std::array<std::uint8_t, 36> tally{};  // By hash, modulo 256.
};

template <std::size_t Bins>
struct BasicPassage {
  Hash wording = 0;               // Of all its tokens.
  std::uint32_t words_alone = 0;  // A hash without the numbers and signs.
  std::uint32_t words = 0;
  Sketch<Bins> sketch;
};

/// The conversation, or one reply.
using Passage = BasicPassage<kBins>;
/// System prompts and tools. They can only forbid a merge, so a coarse sketch will do.
using Instructions = BasicPassage<kBins / 4>;

/// The rejected reply of a pair.
struct Rival {
  Hash frame;
  Figures figures;
  Passage passage;
};

/// Prompts that are made from one template mostly share one of these. 0 is none.
using Marks = std::array<std::uint32_t, 4>;

/// What is compared to tell whether two examples are nearly equal.
struct Body {
  Hash frame;  // What must be equal: the set, the roles in order, tool calls, images, the rubric.
  Figures figures;
  const Instructions* instructions;
  const Rival* rival;
  Passage conversation;
  Passage reply;
  Marks marks;
};

/// The "reply" is the expected output, or else the rejected one.
struct Profile {
  Hash id;
  Hash bytes;    // Of the set, the input and the reply.
  Hash wording;  // The same, without letter case, spacing and punctuation.
  Hash rival_bytes;
  Hash rival_wording;
  std::uint8_t set;
  std::uint8_t merit;  // Corrected, picked, or neither.
  bool is_held_out;
  bool is_case;
  bool has_rival;
  bool rival_has_reply_wording;
};

inline constexpr std::size_t kBands = 16;

/// Examples that share one of these are compared.
using Bands = std::array<std::uint32_t, kBands>;

}  // namespace emend::overlap
