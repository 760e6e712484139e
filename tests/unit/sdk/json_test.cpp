#include "emend/json_builder.hpp"
#include "framework/plugins/services.hpp"
#include "tests/unit/testing.hpp"

using emend::Json;
using emend::testing::compact;

TEST_CASE("null is an absent member, and of two with one key the last counts") {
  emend_call host;
  const Json json = host.services().parse(R"({"a":1,"b":null,"a":2})");

  CHECK(json["a"].number() == 2);
  CHECK_FALSE(json["b"]);
  CHECK_FALSE(json["c"]["d"]);
  CHECK_THROWS_WITH(json.required("b"), "is required");
  CHECK_THROWS_WITH(json["a"].text(), "must be text, not a number");
}

TEST_CASE("an ordered tree is the same for any order of keys, but below the untouched one") {
  emend_call host;
  const emend::Call call = host.services();
  const auto ordered = [&call](std::string_view json) {
    return compact(
        emend::JsonBuilder().ordered({}, call.parse(json), {"type"}, "schema").finish(call));
  };

  CHECK(ordered(R"([{"b":{"y":1,"x":2},"schema":{"z":1,"a":2},"a":[3,1],"type":0}])") ==
        R"([{"type":0,"a":[3,1],"b":{"x":2,"y":1},"schema":{"z":1,"a":2}}])");
}

TEST_CASE("every character survives escaping and decoding, and is counted once") {
  std::string all(4 * 0x110000, '\0');
  char* end = all.data();
  std::size_t count = 0;
  for (char32_t character = 0; character < 0x110000; ++character) {
    if (character >= 0xD800 && character <= 0xDFFF) continue;
    end = emend::put_utf8(character, end);
    ++count;
  }
  all.resize(static_cast<std::size_t>(end - all.data()));
  emend_call host;
  const emend::Call call = host.services();

  const emend::Text text = call.text(all);

  CHECK((call.decode(text) == all));
  CHECK(emend::count_characters(text) == count);
  CHECK((call.parse("\"" + std::string(emend::escaped(text)) + "\"").text() == text));
}

TEST_CASE("bytes that are not UTF-8 cannot become text") {
  emend_call host;

  CHECK_THROWS_WITH(host.services().text("caf\xE9"), "is not valid UTF-8");
}
