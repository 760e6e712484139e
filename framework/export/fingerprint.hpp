#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "emend/types.hpp"

namespace emend::host {

/// Identifies a collection of rows and their ids, in any order: it sums a hash of each.
class Fingerprint {
 public:
  /// Adds all of one example's rows.
  void add(Text id, std::string_view rows, std::uint32_t row_count);
  void add(const Fingerprint& more);

  [[nodiscard]] std::uint64_t rows() const { return rows_; }
  /// 32 hexadecimal digits.
  [[nodiscard]] std::string spelled() const;

 private:
  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;
  std::uint64_t rows_ = 0;
};

}  // namespace emend::host
