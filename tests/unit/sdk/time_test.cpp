#include "emend/time.hpp"

#include <ctime>
#include <random>

#include "tests/unit/testing.hpp"

namespace {

std::string spelled(emend::Time time) {
  const auto text = emend::format_time(time);
  return time.known != 0 ? std::string(text.begin(), text.end()) : "unknown";
}

}  // namespace

TEST_CASE("times are read with any offset and written as UTC") {
  CHECK(spelled(emend::parse_time("2026-10-14 18:12:03+02:00")) == "2026-10-14T16:12:03.000Z");
  CHECK(spelled(emend::parse_time("2026-01-01t00:10:00.9999999-0130")) ==
        "2026-01-01T01:40:00.999Z");
  CHECK(spelled(emend::parse_time("2024-03-01 00:00:00+01")) == "2024-02-29T23:00:00.000Z");
  CHECK(spelled(emend::parse_time("1969-12-31T23:59:59.5")) == "1969-12-31T23:59:59.500Z");
}

TEST_CASE("what is no moment in time is unknown") {
  const auto* text = GENERATE("", "2026-10-14", "2026-02-30T00:00:00Z", "2026-10-14T24:00:00Z",
                              "2026-10-14T10:00:00.Z", "2026-10-14T10:00:00+2",
                              "2026-10-14T10:00:00Z ", "9999-12-31T23:59:59-01:00");

  CHECK(spelled(emend::parse_time(text)) == "unknown");
}

TEST_CASE("Unix times are milliseconds from 1e11 up") {
  CHECK(spelled(emend::unix_time(1791994323.512)) == "2026-10-14T16:12:03.512Z");
  CHECK(spelled(emend::unix_time(1791994323512)) == "2026-10-14T16:12:03.512Z");
  CHECK(spelled(emend::unix_time(1e11)) == "1973-03-03T09:46:40.000Z");
  CHECK(spelled(emend::unix_time(1791994323512000)) == "unknown");
}

TEST_CASE("seeded times agree with the C library, both ways") {
  std::mt19937_64 random(1);
  for (int i = 0; i < 2000; ++i) {
    const auto seconds = static_cast<std::time_t>(random() % 99'999'999'999);
    std::tm parts{};
    std::array<char, 32> text{};
    REQUIRE(std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%S.000Z",
                          ::gmtime_r(&seconds, &parts)) > 0);

    REQUIRE(spelled(emend::unix_time(static_cast<double>(seconds))) == text.data());
    REQUIRE(emend::parse_time(text.data()).microseconds == seconds * 1'000'000);
  }
}
