// Hashes that never leave the process.
#pragma once

#include <xxhash.h>

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

namespace emend::overlap {

using Hash = std::uint64_t;

/// The order of the two matters.
inline Hash mix(Hash a, Hash b) {
  __extension__ using Wide = unsigned __int128;
  const Wide product = Wide{a ^ 0x9E3779B97F4A7C15} * (b ^ 0xD6E8FEB86659FD93);
  return static_cast<Hash>(product >> 64) ^ static_cast<Hash>(product);
}

inline Hash mix(Hash a, std::string_view bytes) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), a);
}

inline Hash mix_address(Hash a, const void* address) {
  return mix(a, reinterpret_cast<std::uintptr_t>(address));
}

inline Hash hash_of(std::string_view bytes) { return mix(0, bytes); }

template <class T>
void make_distinct(std::vector<T>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace emend::overlap
