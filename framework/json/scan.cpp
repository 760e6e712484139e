#include "framework/json/scan.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace emend::host {
namespace {

using Bytes16 = unsigned char __attribute__((vector_size(16)));

Bytes16 load(const char* at) {
  Bytes16 bytes;
  std::memcpy(&bytes, at, sizeof bytes);
  return bytes;
}

/// Searches 16 bytes at a time, on any processor. `test` gives 0xFF for each byte that matches.
template <class Test>
const char* search(const char* from, const char* end, Test test) {
  static_assert(std::endian::native == std::endian::little);
  for (; from < end; from += sizeof(Bytes16)) {
    const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(test(from));
    if ((low | high) == 0) continue;
    const int bit = low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(high);
    return std::min(from + bit / 8, end);
  }
  return end;
}

// A macro, because a function cannot take vectors wider than its own target allows.
#define EMEND_UNUSUAL(a, b, c)                                                      \
  ((((a) == '\\') &                                                                 \
    ~(((b) == 'n') | ((b) == '"') | ((b) == '\\') | ((b) == 't') | ((b) == 'r'))) | \
   (((a) == 0xC2) & ((b) == 0x85)) | (((a) == 0xE2) & (((c) | 1) == 0xA9)))

const char* find_unusual_portable(const char* from, const char* end) {
  return search(from, end,
                [](const char* at) { return EMEND_UNUSUAL(load(at), load(at + 1), load(at + 2)); });
}

#ifdef __x86_64__

__attribute__((target("avx2"))) const char* find_unusual_avx2(const char* from, const char* end) {
  using Bytes32 = unsigned char __attribute__((vector_size(32)));
  for (; from < end; from += sizeof(Bytes32)) {
    Bytes32 a;
    Bytes32 b;
    Bytes32 c;
    std::memcpy(&a, from, sizeof a);
    std::memcpy(&b, from + 1, sizeof b);
    std::memcpy(&c, from + 2, sizeof c);
    const int found = _mm256_movemask_epi8(reinterpret_cast<__m256i>(EMEND_UNUSUAL(a, b, c)));
    if (found != 0) return std::min(from + std::countr_zero(static_cast<unsigned>(found)), end);
  }
  return end;
}

using PairTable = std::array<unsigned char, 128>;

constexpr unsigned char kEscapeBit = 0x80;

// Two bytes may be part of something unusual if their entries, by their low 7 bits, share a bit.
constexpr auto kPairTables = [] {
  PairTable first{};
  PairTable second{};
  first['\\'] = kEscapeBit;
  second.fill(kEscapeBit);
  for (const unsigned char common : {'n', '"', '\\', 't', 'r'}) second[common] = 0;
  first[0xC2 & 0x7F] = 1;
  second[0x85 & 0x7F] |= 1;
  first[0x80 & 0x7F] = 2;
  second[0xA8 & 0x7F] |= 2;
  second[0xA9 & 0x7F] |= 2;
  return std::pair(first, second);
}();

__attribute__((target("avx512bw,avx512vbmi"))) __m512i look_up(const PairTable& table,
                                                               __m512i bytes) {
  return _mm512_permutex2var_epi8(_mm512_loadu_si512(table.data()), bytes,
                                  _mm512_loadu_si512(table.data() + sizeof bytes));
}

// Two look-ups pass over ordinary text six times as fast as comparisons do.
__attribute__((target("avx512bw,avx512vbmi"))) const char* find_unusual_avx512(
    const char* const start, const char* end) {
  for (const char* from = start; from < end; from += sizeof(__m512i)) {
    const __m512i a = _mm512_loadu_si512(from);
    const __m512i b = _mm512_loadu_si512(from + 1);
    // No common escape is beyond ASCII, whatever the low bits say.
    const __m512i second =
        look_up(kPairTables.second, b) | (b & _mm512_set1_epi8(static_cast<char>(kEscapeBit)));
    std::uint64_t hits = _mm512_test_epi8_mask(look_up(kPairTables.first, a), second);
    if (hits == 0) continue;
    // The second of just two backslashes starts no escape. Nested JSON has many.
    const std::uint64_t backslashes = _mm512_cmpeq_epi8_mask(a, _mm512_set1_epi8('\\'));
    for (hits &= ~(backslashes & backslashes << 1 & ~(backslashes << 2 | 3)); hits != 0;
         hits &= hits - 1) {
      const char* at = from + std::countr_zero(hits);
      if (at[0] == '\\' || (at[0] == '\xC2' && at[1] == '\x85')) return std::min(at, end);
      if (at > start && at[-1] == '\xE2' && (at[1] | 1) == '\xA9') return std::min(at - 1, end);
    }
  }
  return end;
}

#endif

auto stops_string(Bytes16 bytes) { return (bytes == '"') | (bytes == '\\') | (bytes < 0x20); }

}  // namespace

std::span<const Search> unusual_searches() {
  static const std::vector<Search> searches = [] {
    std::vector<Search> usable;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vbmi")) usable.push_back(find_unusual_avx512);
    if (__builtin_cpu_supports("avx2")) usable.push_back(find_unusual_avx2);
#endif
    usable.push_back(find_unusual_portable);
    return usable;
  }();
  return searches;
}

const char* find_unusual(const char* from, const char* end) {
  static const Search fastest = unusual_searches().front();
  return fastest(from, end);
}

const char* find_string_stop(const char* from, const char* end) {
  return search(from, end, [](const char* at) { return stops_string(load(at)); });
}

const char* find_escapable(const char* from, const char* end) {
  return search(from, end, [](const char* at) {
    const Bytes16 bytes = load(at);
    return stops_string(bytes) | (bytes == 0xC2) | (bytes == 0xE2);
  });
}

}  // namespace emend::host
