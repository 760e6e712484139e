#include "sources/traces/ratings.hpp"

#include <optional>

namespace emend::traces {
namespace {

/// One tool writes a thumb as `true` in one export and as 1 in another.
std::optional<double> as_number(Json value) {
  if (!value || value.kind() > EMEND_JSON_NUMBER) return std::nullopt;
  return value.is_number() ? value.number() : static_cast<double>(value.boolean());
}

bool is_among(Json value, Json listed) {
  if (listed.is_array()) {
    for (const Json one : listed) {
      if (is_among(value, one)) return true;
    }
    return false;
  }
  if (value.is_string() && listed.is_string()) return value.text() == listed.text();
  return as_number(value) && as_number(value) == as_number(listed);
}

void check_value(Json positive, Json negative) {
  if (positive.is_array()) {
    for (const Json one : positive) check_value(one, negative);
  } else if (is_among(positive, negative)) {
    positive.refuse("cannot be both positive and negative");
  }
}

}  // namespace

Ratings::Ratings(Json option) : option_(option) {
  for (const Json rule : option) check_value(rule["positive"], rule["negative"]);
}

std::uint32_t Ratings::rate(const Score& score) const {
  const Json rule = option_[escaped(score.name)];
  if (!rule || (!score.value && !score.label)) return EMEND_RATING_ABSENT;
  const auto is = [&](std::string_view side) {
    return is_among(score.value, rule[side]) || is_among(score.label, rule[side]);
  };
  if (is("negative")) return EMEND_RATING_NEGATIVE;
  if (is("positive")) return EMEND_RATING_POSITIVE;
  return score.value.is_number() ? EMEND_RATING_NUMBER : EMEND_RATING_WITHDRAWN;
}

}  // namespace emend::traces
