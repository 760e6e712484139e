// Times as logs write them, and as emend does.
#pragma once

#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "emend/json.hpp"

namespace emend {

namespace detail {

inline constexpr std::int64_t kMicrosecondsPerSecond = 1'000'000;
inline constexpr std::int64_t kStartOfYear0 = -62'167'219'200 * kMicrosecondsPerSecond;
inline constexpr std::int64_t kStartOfYear10000 = 253'402'300'800 * kMicrosecondsPerSecond;

class TimeReader {
 public:
  explicit TimeReader(std::string_view text) : rest_(text) {}

  Time read() {
    constexpr std::size_t kFixedPart = std::string_view("2026-10-14T16:12:03").size();
    if (rest_.size() < kFixedPart) return {};
    valid_ = rest_[4] == '-' && rest_[7] == '-' && rest_[13] == ':' && rest_[16] == ':' &&
             (rest_[10] == 'T' || rest_[10] == 't' || rest_[10] == ' ');
    const std::chrono::year year(pair_at(0, 99) * 100 + pair_at(2, 99));
    const std::chrono::month month(static_cast<unsigned>(pair_at(5, 12)));
    const std::chrono::day day(static_cast<unsigned>(pair_at(8, 31)));
    std::int64_t seconds = (pair_at(11, 23) * 60 + pair_at(14, 59)) * 60 + pair_at(17, 60);
    rest_.remove_prefix(kFixedPart);
    const std::int64_t fraction = skip(".") ? microseconds() : 0;
    seconds -= offset_seconds();
    const std::chrono::year_month_day date(year, month, day);
    if (!valid_ || !rest_.empty() || !date.ok()) return {};
    seconds += std::int64_t{std::chrono::sys_days(date).time_since_epoch().count()} * 86'400;
    return {seconds * kMicrosecondsPerSecond + fraction, 1};
  }

 private:
  [[nodiscard]] bool at_digit() const {
    return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9';
  }

  bool skip(std::string_view one_of) {
    for (const char symbol : one_of) {
      if (!rest_.starts_with(symbol)) continue;
      rest_.remove_prefix(1);
      return true;
    }
    return false;
  }

  /// The two digits there.
  int pair_at(std::size_t at, unsigned most) {
    const unsigned tens = static_cast<unsigned char>(rest_[at] - '0');
    const unsigned ones = static_cast<unsigned char>(rest_[at + 1] - '0');
    valid_ = valid_ && ones <= 9 && tens * 10 + ones <= most;
    return static_cast<int>(tens * 10 + ones);
  }

  int take_pair(unsigned most) {
    valid_ &= rest_.size() >= 2;
    if (!valid_) return 0;
    const int value = pair_at(0, most);
    rest_.remove_prefix(2);
    return value;
  }

  std::int64_t microseconds() {
    valid_ &= at_digit();
    std::int64_t value = 0;
    for (std::int64_t unit = kMicrosecondsPerSecond / 10; at_digit(); unit /= 10) {
      value += unit * (rest_[0] - '0');
      rest_.remove_prefix(1);
    }
    return value;
  }

  int offset_seconds() {
    if (rest_.empty() || skip("Zz")) return 0;
    const int sign = rest_[0] == '-' ? -1 : 1;
    valid_ &= skip("+-");
    int minutes = take_pair(23) * 60;
    if (skip(":") || !rest_.empty()) minutes += take_pair(59);
    return sign * minutes * 60;
  }

  std::string_view rest_;
  bool valid_ = true;
};

inline Time within_range(Time time) {
  return time.microseconds >= kStartOfYear0 && time.microseconds < kStartOfYear10000 ? time
                                                                                     : Time{};
}

}  // namespace detail

/// Reads RFC 3339. A space may stand for `T`, and no offset means UTC. Unknown if it is not valid.
inline Time parse_time(std::string_view text) {
  return detail::within_range(detail::TimeReader(text).read());
}

/// Reads Unix seconds, or from 1e11 up milliseconds. Unknown if it is past the year 9999.
inline Time unix_time(double number) {
  if (!(std::abs(number) < 1e15) || number < -1e11) return {};
  const double scale = number < 1e11 ? 1e6 : 1e3;
  const double whole = std::floor(number);
  return detail::within_range({static_cast<std::int64_t>(whole) * static_cast<std::int64_t>(scale) +
                                   std::llround((number - whole) * scale),
                               1});
}

/// Reads either kind of time. Unknown if the value is absent.
inline Time read_time(Json value) {
  if (!value) return {};
  const Time time = value.is_number() ? unix_time(value.number()) : parse_time(escaped(value.id()));
  if (time.known == 0) {
    value.refuse(
        "must be a time such as 2026-10-14T16:12:03Z, or a number of Unix seconds or milliseconds");
  }
  return time;
}

/// UTC with milliseconds: 2026-10-14T16:12:03.512Z.
inline std::array<char, 24> format_time(Time time) {
  using std::chrono::floor;
  const std::chrono::sys_time<std::chrono::microseconds> moment{
      std::chrono::microseconds(time.microseconds)};
  const auto midnight = floor<std::chrono::days>(moment);
  const std::chrono::year_month_day date(midnight);
  const std::chrono::hh_mm_ss clock(floor<std::chrono::milliseconds>(moment - midnight));

  std::array<char, 24> text{};
  char* out = text.data();
  const auto put = [&out](std::int64_t value, int width, char separator) {
    for (int i = width - 1; i >= 0; --i, value /= 10) out[i] = static_cast<char>('0' + value % 10);
    out[width] = separator;
    out += width + 1;
  };
  put(static_cast<int>(date.year()), 4, '-');
  put(static_cast<unsigned>(date.month()), 2, '-');
  put(static_cast<unsigned>(date.day()), 2, 'T');
  put(clock.hours().count(), 2, ':');
  put(clock.minutes().count(), 2, ':');
  put(clock.seconds().count(), 2, '.');
  put(clock.subseconds().count(), 3, 'Z');
  return text;
}

}  // namespace emend
