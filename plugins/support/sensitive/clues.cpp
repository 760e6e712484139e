#include "support/sensitive/clues.hpp"

#include <bit>
#include <cstring>

namespace emend::sensitive {
namespace {

constexpr std::size_t kBlockSize = 64;
constexpr std::size_t kLookAhead = 2;

using Bytes16 = signed char __attribute__((vector_size(16)));
using Block = Clues::Block;

/// Sets each byte that is a clue to -1; for `kLongWord`, each word byte. Vectors go by reference,
/// as a function cannot take or return one that is wider than its own target allows.
template <class Bytes>
__attribute__((always_inline)) inline void classify(const char* at, Bytes (&is)[3]) {
  Bytes a;
  Bytes b;
  Bytes c;
  std::memcpy(&a, at, sizeof a);
  std::memcpy(&b, at + 1, sizeof b);
  std::memcpy(&c, at + 2, sizeof c);
  const Bytes lower = a | 0x20;
  const Bytes digit_b = (b >= '0') & (b <= '9');
  const Bytes goes_on = digit_b | ((c >= '0') & (c <= '9')) | (c == '(');
  is[Clues::kDigits] = ((a >= '0') & (a <= '9') & goes_on) | ((a == '+') & digit_b);
  is[Clues::kLongWord] =
      ((lower >= 'a') & (lower <= 'z')) | ((a >= '-') & (a <= '9')) | (a == '+') | (a == '_');
  const Bytes password =
      ((b | 0x20) == 'w') & (((lower == 's') & ((c | 0x20) == 'o')) |
                             (((lower == 's') | (lower == 'p')) & ((c | 0x20) == 'd')));
  // EF BC 90 to 99 are the digits, and EF BC A0 is "@".
  const Bytes full_width = (a == 0xEF - 256) & (b == 0xBC - 256) &
                           (((c >= 0x90 - 256) & (c <= 0x99 - 256)) | (c == 0xA0 - 256));
  is[Clues::kMark] = (a == '@') | ((a == '_') & digit_b) | ((a == '-') & (b == 'B') & (c == 'E')) |
                     password | full_width;
}

std::uint64_t bits_of(Bytes16 bytes) {
#ifdef __x86_64__
  using Chars = char __attribute__((vector_size(16)));
  return static_cast<std::uint32_t>(__builtin_ia32_pmovmskb128(reinterpret_cast<Chars>(bytes)));
#else
  const auto gather = [](std::uint64_t half) {
    return ((half & 0x8040201008040201U) * 0x0101010101010101U) >> 56;
  };
  const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2> >(bytes);
  return gather(low) | gather(high) << 8;
#endif
}

void classify_portable(const char* at, std::size_t count, Block* blocks) {
  for (Block* block = blocks; block < blocks + count; ++block) {
    Block bits{};
    for (std::size_t shift = 0; shift < kBlockSize;
         shift += sizeof(Bytes16), at += sizeof(Bytes16)) {
      Bytes16 is[3];
      classify(at, is);
      for (std::size_t type = 0; type < bits.size(); ++type)
        bits[type] |= bits_of(is[type]) << shift;
    }
    *block = bits;
  }
}

#ifdef __x86_64__

__attribute__((target("avx2"))) void classify_avx2(const char* at, std::size_t count,
                                                   Block* blocks) {
  using Bytes32 = signed char __attribute__((vector_size(32)));
  using Chars = char __attribute__((vector_size(32)));
  for (Block* block = blocks; block < blocks + count; ++block) {
    Block bits{};
    for (std::size_t shift = 0; shift < kBlockSize;
         shift += sizeof(Bytes32), at += sizeof(Bytes32)) {
      Bytes32 is[3];
      classify(at, is);
      for (std::size_t type = 0; type < bits.size(); ++type) {
        const int mask = __builtin_ia32_pmovmskb256(reinterpret_cast<Chars>(is[type]));
        bits[type] |= std::uint64_t{static_cast<std::uint32_t>(mask)} << shift;
      }
    }
    *block = bits;
  }
}

#endif

void classify_blocks(const char* at, std::size_t count, Block* blocks) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return classify_avx2(at, count, blocks);
#endif
  classify_portable(at, count, blocks);
}

/// The bits that end a run of `kLongWordSize`, which may have begun in the block before.
std::uint64_t ends_of_runs(std::uint64_t bits, std::uint64_t before) {
  for (std::size_t run = 1; run < Clues::kLongWordSize; run *= 2) {
    bits &= bits << run | before >> (kBlockSize - run);
    before &= before << run;
  }
  return bits;
}

}  // namespace

bool Clues::scan(std::string_view text) {
  used_ = (text.size() + kBlockSize - 1) / kBlockSize;
  if (used_ == 0) return false;
  if (blocks_.size() < used_) blocks_.resize(used_);
  const std::size_t whole = (std::max(text.size(), kLookAhead) - kLookAhead) / kBlockSize;
  classify_blocks(text.data(), whole, blocks_.data());
  std::array<char, 2 * kBlockSize + kLookAhead> tail{};
  std::ranges::copy(text.substr(whole * kBlockSize), tail.begin());
  classify_blocks(tail.data(), used_ - whole, blocks_.data() + whole);

  std::uint64_t any = 0;
  std::uint64_t before = 0;
  for (std::size_t i = 0; i < used_; ++i) {
    Block& block = blocks_[i];
    const std::uint64_t word_bytes = block[kLongWord];
    block[kLongWord] = ends_of_runs(word_bytes, before);
    before = word_bytes;
    any |= block[kDigits] | block[kLongWord] | block[kMark];
  }
  return any != 0;
}

std::size_t Clues::next(Type type, std::size_t from) const {
  std::uint64_t wanted = ~std::uint64_t{0} << (from % kBlockSize);
  for (std::size_t i = from / kBlockSize; i < used_; ++i, wanted = ~std::uint64_t{0}) {
    if (const std::uint64_t bits = blocks_[i][type] & wanted; bits != 0)
      return i * kBlockSize + static_cast<std::size_t>(std::countr_zero(bits));
  }
  return kNone;
}

}  // namespace emend::sensitive
