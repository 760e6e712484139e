#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emend/json.hpp"

namespace emend::mapping {

/// Ratings as people type them, and as the option `ratings` declares them.
class Ratings {
 public:
  explicit Ratings(Json option);

  void read(Json value, Feedback& entry) const;

  /// True for a number that casts doubt on other rows: beside a 4, a 1 is no thumb up.
  [[nodiscard]] bool shows_unknown_scale(Json value) const;
  static constexpr std::string_view kUnknownScale =
      "is a number other than 1 or -1, so a 1 may be one star or a thumb up\n"
      R"(  say which with "ratings": {"positive": [4, 5], "negative": [1, 2], "neutral": [3]})"
      "\n"
      R"(  or keep them all as numbers with "ratings": "numbers")";

 private:
  struct Typed {
    std::string_view word;
    std::optional<double> number;
  };
  struct Declared {
    Typed typed;
    std::uint32_t rating;
  };

  static Typed typed_in(Json value);
  [[nodiscard]] const Declared* find(const Typed& typed) const;
  [[nodiscard]] std::uint32_t undeclared_number(double number, Json value) const;

  std::vector<Declared> declared_;
  bool keeps_numbers_;
  bool declares_numbers_ = false;
};

}  // namespace emend::mapping
