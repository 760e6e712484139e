// Phone numbers have no checksum. One counts if it has a country code, a shape that some country
// uses and other numbers do not, or words before it that say what it is.
#include <array>
#include <string>
#include <string_view>

#include "support/sensitive/digit_groups.hpp"

namespace emend::sensitive {
namespace {

constexpr std::size_t kMostDigits = 15;

std::size_t country_code_size(std::string_view digits) {
  if (digits.starts_with('1') || digits.starts_with('7')) return 1;
  return is_listed(digits.substr(0, 2),
                   " 20 27 30 31 32 33 34 36 39 40 41 43 44 45 46 47 48 49 51 52 53 54 55 56 57 58 "
                   "60 61 62 63 64 65 66 81 82 84 86 90 91 92 93 94 95 98 ")
             ? 2
             : 3;
}

/// The most digits after this country code, where that tells a number from what follows it.
std::size_t usual_size(std::string_view code) {
  if (is_listed(code, " 45 47 65 852 ")) return 8;
  if (is_listed(code, " 27 31 32 33 34 41 48 61 351 380 420 971 972 ")) return 9;
  if (is_listed(code, " 1 7 44 81 82 90 91 ")) return 10;
  return is_listed(code, " 39 52 55 86 ") ? 11 : kMostDigits - code.size();
}

std::size_t exit_code_size(const DigitGroups& groups) {
  if (groups.has_plus) return 0;
  if (groups[0].digits == "011" && groups[groups.size - 1].total >= 14) return 3;
  return groups[0].digits.starts_with("00") ? 2 : 0;
}

bool is_year(std::string_view digits) {
  return digits.size() == 4 && digits >= "1500" && digits < "2100";
}

bool starts_with_date(const DigitGroups& groups) {
  if (groups.size < 3 || groups[1].separator != groups[2].separator) return false;
  const auto is_day = [&](std::size_t i) {
    return groups[i].digits.size() == 1 ||
           (groups[i].digits.size() == 2 && groups[i].digits <= "31");
  };
  if (!is_day(1)) return false;
  if (is_year(groups[0].digits)) return is_day(2);
  const bool stands_apart =
      groups[1].separator != ' ' && (groups.size == 3 || groups[3].separator == ' ');
  return is_day(0) && (is_year(groups[2].digits) || (stands_apart && groups[2].digits.size() == 2));
}

/// Such as "2019 2020", but not the end of "03-1984-1620".
bool ends_with_years(const DigitGroups& groups, std::size_t count) {
  if (count < 2) return false;
  const std::string_view from = groups[count - 2].digits;
  const std::string_view to = groups[count - 1].digits;
  return is_year(from) && is_year(to) && from <= to && (count == 2 || from >= "1980");
}

/// A decimal, a round amount, a path, a span of years, or a date.
bool is_other_number(const DigitGroups& groups, std::size_t count) {
  if (count == 2 ? groups[1].separator == '.' : count > 2 && groups.is_joined_by('/', count))
    return true;
  if (groups.digits(count).ends_with("000000")) return true;
  return !groups.has_plus && (starts_with_date(groups) || ends_with_years(groups, count));
}

/// After the country code. A sum or a difference may start with "+" too.
std::size_t fewest_digits(const DigitGroups& groups, std::size_t code_size) {
  if (code_size == 1) return groups.starts_like("134") && groups.has_plus ? 7 : 10;
  if (!groups.has_plus) return 8;
  return groups[0].digits.size() == code_size ? 6 : 10 - code_size;
}

std::size_t count_international(const DigitGroups& groups) {
  const std::size_t exit = exit_code_size(groups);
  if (!groups.has_plus && exit == 0) return 0;
  const std::string digits = groups.digits(groups.size).substr(exit);
  if (digits.size() < 8 || digits[0] == '0') return 0;
  const std::size_t code = country_code_size(digits);
  const std::size_t before = exit + code + (code > 1 && digits[code] == '0' ? 1 : 0);
  const std::size_t usual = before + usual_size(digits.substr(0, code));
  const std::size_t fewest = before + fewest_digits(groups, code);
  std::size_t best = 0;
  for (std::size_t count = 1; count <= groups.size; ++count) {
    const std::size_t total = groups[count - 1].total;
    if (total > (best > 0 ? usual : exit + kMostDigits + 1)) break;
    if (total >= fewest && groups.can_end_after(count)) best = count;
  }
  // "+1.4155550132" is how domain registries write them.
  if (best == 2 && groups[1].separator == '.' && groups[1].digits.size() >= 9 && groups.has_plus)
    return groups[0].digits.size() == code ? best : 0;
  if (best == 0 || is_other_number(groups, best)) return 0;
  return groups.has_plus || (best > 2 && groups[0].digits.size() <= 5) ? best : 0;
}

struct Shape {
  std::string_view sizes;
  std::string_view first_digits;
};

constexpr std::array kShapes{Shape{"1334", "178"},  // North America and Russia, with the trunk code
                             Shape{"13322", "78"},  // Russia
                             Shape{"334", "123456789"},  // North America, Italy
                             Shape{"3322", "3456789"},   // Russia, Turkey
                             Shape{"344", "1"},          // China
                             Shape{"3222", "6789"},      // Spain
                             Shape{"254", "123456789"},  // Brazil
                             Shape{"244", "123456789"},  // Brazil, Mexico
                             Shape{"55", "6789"}};       // India

/// With only spaces in it, it may be part of a row of figures.
bool is_among_figures(const DigitGroups& groups, std::size_t count) {
  const std::size_t before = groups.size_before();
  const std::size_t after = groups.size - count;
  const bool is_before_another = after > 1 && groups.starts_like("334", count);
  const bool is_counting = groups.starts_like("334") && groups[0].digits[0] == '1';
  return is_counting || (after > 1 && !is_before_another) ||
         (before > 0 && (after > 0 || before == 3));
}

bool has_shape(const DigitGroups& groups, const Shape& shape) {
  const std::size_t count = shape.sizes.size();
  if (!groups.starts_like(shape.sizes) || !is_one_of(groups[0].digits[0], shape.first_digits))
    return false;
  if (!groups.can_end_after(count) || is_other_number(groups, count)) return false;
  if (groups[count - 2].digits.ends_with("00") && groups[count - 1].digits.ends_with("00"))
    return false;
  const bool is_range = count == 2 && groups[1].separator == '-' &&
                        (groups[0].digits.ends_with("00") ||
                         groups[0].digits.starts_with(groups[1].digits.substr(0, 2)));
  if (is_range) return false;
  // "1 415-555-0132" has a trunk code, but "8 415-555-0132" has a number before it.
  const bool has_stray_digit = shape.sizes == "1334" && groups[0].digits != "1" &&
                               !groups[1].is_bracketed &&
                               groups[1].separator != groups[3].separator;
  return !has_stray_digit && (!groups.is_joined_by(' ', count) || !is_among_figures(groups, count));
}

std::size_t count_shaped(const DigitGroups& groups) {
  for (const Shape& shape : kShapes) {
    if (has_shape(groups, shape)) return shape.sizes.size();
  }
  return 0;
}

/// The most groups that have so many digits and can end there.
std::size_t count_within(const DigitGroups& groups, std::size_t fewest, std::size_t most) {
  std::size_t best = 0;
  for (std::size_t count = 1; count <= groups.size && groups[count - 1].total <= most; ++count) {
    const DigitGroups::Group& last = groups[count - 1];
    // The last number is not part of "030-1234567 24" or of "020 7946 0958 24".
    if (best > 0 && last.separator == ' ') {
      const DigitGroups::Group& earlier = groups[count - 2];
      const bool is_stub = last.digits.size() < std::min<std::size_t>(3, earlier.digits.size());
      if (earlier.total >= 10 && (is_stub || earlier.separator != ' ')) break;
    }
    if (last.total >= fewest && groups.can_end_after(count)) best = count;
  }
  return best > 0 && !is_other_number(groups, best) ? best : 0;
}

bool counts_upwards(const DigitGroups& groups, std::size_t count) {
  for (std::size_t i = 1; i < count; ++i) {
    if (groups[i].digits.size() != 2 || groups[i].digits[1] != groups[i - 1].digits[1] + 1)
      return false;
  }
  return true;
}

/// Part of a longer number in even groups, as on a parcel, or of a hex dump.
bool is_in_even_row(const DigitGroups& groups, std::size_t count) {
  const std::size_t width = groups[0].digits.size();
  if (count < 3 || groups[0].digits[0] != '0' || !groups.is_joined_by(' ', count) ||
      !groups.starts_like(std::string(count - 1, static_cast<char>('0' + width))))
    return false;
  const bool goes_on =
      count + (width == 2 ? 1 : 0) < groups.size && groups[count].digits.size() == width;
  return goes_on || groups.size_before() == width;
}

/// Most countries start a number with 0, and many put its area code in brackets.
std::size_t count_with_area_code(const DigitGroups& groups) {
  const std::string_view area = groups[0].digits;
  const bool has_trunk = area.size() > 1 && area[0] == '0' && area[1] != '0';
  const bool has_brackets = groups[0].is_bracketed && area.size() > 1 && !is_year(area);
  if (!has_trunk && !has_brackets) return 0;
  const std::size_t count = count_within(groups, has_trunk ? 9 : 10, 12);
  if (count == 0) return 0;
  const std::string digits = groups.digits(count);
  if (digits.find_first_not_of("01") == std::string::npos) return 0;
  if (count == 1) {
    const bool is_plausible = has_trunk && (digits.size() == 10 || digits.size() == 11) &&
                              !digits.starts_with("012345678");
    const Topic topic = groups.cue().topic;
    return is_plausible && topic != Topic::kId && topic != Topic::kOrder ? 1 : 0;
  }
  const bool is_zip_code = count == 2 && groups.starts_like("54");
  if (count > 4 && !groups.starts_like("22222")) return 0;
  if (area.size() > 5 || is_zip_code || counts_upwards(groups, count)) return 0;
  for (std::size_t i = 1; i < count; ++i) {
    if (groups[i].digits.size() < 2) return 0;
  }
  return count;
}

/// Chinese and Russian text gives mobile numbers as eleven bare digits.
bool is_bare_mobile(const DigitGroups& groups) {
  const std::string_view digits = groups[0].digits;
  if (digits.size() != 11 || digits.ends_with("00000") || !groups.can_end_after(1)) return false;
  constexpr std::size_t kNear = 6;
  const std::string_view near =
      groups.passage.between(groups.begin - std::min(groups.begin, kNear), groups[0].end + kNear);
  const auto is_han_lead = [](char c) { return c >= '\xE4' && c <= '\xE9'; };
  const auto is_cyrillic_lead = [](char c) { return c == '\xD0' || c == '\xD1'; };
  if (digits.starts_with("89")) return std::ranges::any_of(near, is_cyrillic_lead);
  return digits[0] == '1' && digits[1] >= '3' && std::ranges::any_of(near, is_han_lead);
}

std::size_t count_announced(const DigitGroups& groups) {
  const std::size_t count = count_within(groups, 7, kMostDigits);
  if (count == 0) return 0;
  const bool is_long = groups[count - 1].total >= 10;
  if (!is_long && groups.digits(count).ends_with("000")) return 0;
  if (count == 2 && groups[0].digits == "555" && groups[1].separator == '-') return count;
  if (groups.cue().topic == Topic::kPhone)
    return groups.cue().distance <= (is_long || count > 1 ? 1 : 0) ? count : 0;
  return cue_after(groups.passage, groups[count - 1].end).topic == Topic::kPhone ? count : 0;
}

}  // namespace

std::size_t count_phone_groups(const DigitGroups& groups) {
  std::size_t count = count_international(groups);
  if (count > 0 && groups.has_plus) return count;
  if (count == 0) count = count_shaped(groups);
  if (count == 0) count = count_with_area_code(groups);
  if (count == 0 && is_bare_mobile(groups)) count = 1;
  if (count == 0 || is_in_even_row(groups, count)) return count_announced(groups);
  return groups.cue().names(Topic::kOrder) ? 0 : count;
}

std::string national_digits(const DigitGroups& groups, std::size_t count) {
  std::string digits = groups.digits(count);
  const std::size_t exit = digits.size() > 11 ? exit_code_size(groups) : 0;
  if (groups.has_plus || exit > 0) {
    digits.erase(0, exit + country_code_size(std::string_view(digits).substr(exit)));
  }
  if (digits.size() == 11 && is_one_of(digits[0], "178")) digits.erase(0, 1);
  return digits.erase(0, std::min(digits.find_first_not_of('0'), digits.size() - 1));
}

}  // namespace emend::sensitive
