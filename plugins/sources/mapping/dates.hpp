#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "emend/json.hpp"

namespace emend::mapping {

enum class Dates : std::uint8_t { kDayFirst, kMonthFirst, kSerial, kUnix, kUnstated };
inline constexpr std::array<std::string_view, 4> kDatesNames{"dmy", "mdy", "serial", "unix"};

/// Reads a time as logs, databases and spreadsheets write it, and refuses one with two meanings.
Time read_typed_time(Json value, Dates dates);

}  // namespace emend::mapping
