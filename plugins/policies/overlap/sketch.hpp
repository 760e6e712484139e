// One-permutation MinHash: each shingle is hashed once, into one of many bins.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "policies/overlap/hashing.hpp"

namespace emend::overlap {

inline constexpr std::size_t kBins = 256;

/// The least hash in each bin. They are signed because SSE2 compares only those.
template <std::size_t Bins = kBins>
struct Minima {
  static constexpr std::int32_t kEmpty = std::numeric_limits<std::int32_t>::max();

  Minima() { bins.fill(kEmpty); }

  /// The same shingles in fewer bins.
  template <std::size_t More>
  Minima(const Minima<More>& finer) : Minima() {
    add(finer);
  }

  void add(Hash shingle) {
    std::int32_t& least = bins[(shingle >> 32) % Bins];
    least = std::min(least, static_cast<std::int32_t>(shingle));
  }

  /// Adds all the shingles of another, which may have finer bins.
  template <std::size_t More>
  void add(const Minima<More>& other) {
    for (std::size_t first = 0; first < More; first += Bins) {
      for (std::size_t i = 0; i < Bins; ++i) bins[i] = std::min(bins[i], other.bins[first + i]);
    }
  }

  std::array<std::int32_t, Bins> bins;
};

/// Four bits of each minimum, with 0 for an empty bin: enough to estimate Jaccard similarity.
template <std::size_t Bins>
class Sketch {
 public:
  Sketch() = default;

  explicit Sketch(const Minima<Bins>& minima) {
    const auto digit = [](std::int32_t least) {
      return least == Minima<>::kEmpty ? 0 : (least & 0xFF) * kDigits / 0x100 + 1;
    };
    std::array<std::uint8_t, Bins / 2> pairs{};
    for (std::size_t i = 0; i < pairs.size(); ++i)
      pairs[i] = digit(minima.bins[i]) << 4 | digit(minima.bins[pairs.size() + i]);
    digits_ = std::bit_cast<Digits>(pairs);
  }

  [[nodiscard]] double similarity_to(const Sketch& other) const {
    int in_either = 0;
    int in_both = 0;
    int unequal = 0;
    for (std::size_t i = 0; i < digits_.size(); ++i) {
      const std::uint64_t both = nonzero(digits_[i]) & nonzero(other.digits_[i]);
      in_either += count(nonzero(digits_[i] | other.digits_[i]));
      in_both += count(both);
      unequal += count(both & nonzero(digits_[i] ^ other.digits_[i]));
    }
    // Some minima that differ have equal digits by chance.
    const double equal = in_both - unequal * (kDigits / (kDigits - 1.0));
    return in_either == 0 ? 0 : std::max(equal, 0.0) / in_either;
  }

  /// About how many of a text's `shingles` are distinct.
  [[nodiscard]] double distinct_of(double shingles) const {
    int filled = 0;
    for (const std::uint64_t digits : digits_) filled += count(nonzero(digits));
    const double empty_share = 1 - filled / double{Bins};
    return empty_share < 0.1 ? shingles : std::min(shingles, -std::log(empty_share) * Bins);
  }

 private:
  using Digits = std::array<std::uint64_t, Bins / 16>;
  static constexpr int kDigits = 15;

  /// The lowest bit of each digit that is not 0.
  static std::uint64_t nonzero(std::uint64_t digits) {
    digits |= digits >> 2;
    return (digits | digits >> 1) & 0x1111111111111111;
  }

  /// Counts what `nonzero` gives, as not every x86-64 has an instruction for it.
  static int count(std::uint64_t bits) {
    return static_cast<int>(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56);
  }

  Digits digits_{};
};

}  // namespace emend::overlap
