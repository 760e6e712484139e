#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <utility>
#include <vector>

#include "policies/overlap/messages.hpp"
#include "policies/overlap/tokens.hpp"

namespace emend::overlap {

/// Each run of five words, numbers or operators in a message.
struct Grams {
  static constexpr int kLength = 5;

  void read(const Message& message) {
    runs.clear();
    Hash all = 0;
    std::size_t count = 0;
    const Hash attachments = for_each_text(message, [&](Text text) {
      constexpr int kTurn = 11;
      std::array<Hash, kLength> window{};
      Hash run = 0;
      std::size_t seen = 0;
      Tokens(text).for_each([&](Token token) __attribute__((always_inline)) {
        all = mix(all, token.hash);
        if (token.kind == Token::kSymbol) return;
        count += token.counts_as_word() ? 1 : 0;
        const Hash leaving = std::exchange(window[seen++ % kLength], token.hash);
        run = std::rotl(run, kTurn) ^ token.hash ^ std::rotl(leaving, kTurn * kLength);
        if (seen >= kLength) runs.push_back(run);
      });
    });
    wording = mix(all, attachments);
    words = count;
  }

  Hash wording = 0;  // Of the whole, without letter case, spacing and punctuation.
  std::size_t words = 0;
  std::vector<Hash> runs;
};

}  // namespace emend::overlap
