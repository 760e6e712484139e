#include "framework/export/fingerprint.hpp"

#include <array>

#include "framework/base/hash.hpp"

namespace emend::host {
namespace {

template <std::size_t N>
Hash128 hash_words(const std::array<std::uint64_t, N>& words) {
  return hash_bytes({reinterpret_cast<const char*>(words.data()), sizeof words});
}

}  // namespace

void Fingerprint::add(Text id, std::string_view rows, std::uint32_t row_count) {
  const Hash128 of_id = hash_bytes(escaped(id));
  const Hash128 of_row = hash_bytes(rows);
  const Hash128 both = hash_words(std::array{of_id.low, of_id.high, of_row.low, of_row.high});
  low_ += both.low;
  high_ += both.high;
  rows_ += row_count;
}

void Fingerprint::add(const Fingerprint& more) {
  low_ += more.low_;
  high_ += more.high_;
  rows_ += more.rows_;
}

std::string Fingerprint::spelled() const {
  return hash_words(std::array{low_, high_, rows_}).spelled();
}

}  // namespace emend::host
