#include "framework/json/parser.hpp"

#include "framework/json/diagnosis.hpp"
#include "framework/json/spelling.hpp"
#include "tests/unit/testing.hpp"

namespace {

using namespace emend::host;

/// The document as it would be written, or `field: problem`.
std::string read(std::string_view document) {
  Arena arena;
  Tape tape;
  const std::string_view json = padded_copy(document, arena);
  const auto error = JsonParser().parse(json, tape, arena);
  if (!error) return emend::testing::compact(tape.data());
  const Diagnosis diagnosis = diagnose(json, *error);
  return diagnosis.field + ": " + std::string(diagnosis.problem);
}

}  // namespace

TEST_CASE("numbers are kept digit for digit") {
  CHECK(read("[ 1.10, -0 ,1e999, 123456789012345678901234567890 ]") ==
        "[1.10,-0,1e999,123456789012345678901234567890]");
}

TEST_CASE("any value may be the whole document, but only one") {
  CHECK(read(" 0.5\n") == "0.5");
  CHECK(read("null") == "null");
  CHECK(read("true ") == "true");
  CHECK(read("1 2").find("invalid JSON") != std::string::npos);
  CHECK(read("1,").find("invalid JSON") != std::string::npos);
}

TEST_CASE("keys and texts get one spelling") {
  CHECK(read(R"({"\u0069d" : "\/\u000A\u001F\u00E9\uD83D\uDC4D\u0022\b"})") ==
        R"({"id":"/\n\u001fé👍\"\b"})");
  CHECK(read("\"\xC2\x85\xE2\x80\xA8\xE2\x80\xA9\xE2\x82\xA9\"") == R"("\u0085\u2028\u2029₩")");
}

TEST_CASE("an escaped backslash starts no escape") {
  CHECK(read(R"(["\\u0041","\\\u0041","C:\\x\\\\y\\"])") == R"(["\\u0041","\\A","C:\\x\\\\y\\"])");
}

TEST_CASE("each lone surrogate becomes U+FFFD and is counted") {
  Arena arena;
  JsonParser parser;

  const emend_json* json =
      parser.parse_copy(R"(["\ud83d\ud83d\udc4d\udc4d","\ud83d\u0041"])", arena);

  CHECK(emend::testing::compact(json) == R"(["�👍�","�A"])");
  CHECK(parser.take_lone_surrogates() == 3);
}

TEST_CASE("a fault is named with its field") {
  CHECK(read(R"({"a":[1,{"b":tru}]})") == "a[1].b: invalid JSON: a value is missing or misspelled");
  CHECK(read(R"({"a":[01]})") == "a[0]: invalid JSON: a value is missing or misspelled");
  CHECK(read(R"({"a":"\x"})") == "a: invalid JSON: the text has an invalid escape");
  CHECK(read("{\"a\":\"\t\"}") ==
        "a: invalid JSON: the text has a control character that is not escaped");
  CHECK(read("{\"a\":[\"caf\xE9\"]}") ==
        "a[0]: the text is not valid UTF-8; save the file as UTF-8");
  CHECK(read(R"({"a":{"b":"cut)") ==
        "a.b: invalid JSON: the text has no closing quote on its line");
  CHECK(read(R"({"a":{"b":1)") ==
        "a.b: invalid JSON: the record ends before its brackets are closed");
  CHECK(read(R"({"a":1}})") == ": invalid JSON: there is more after the record's end");
}

TEST_CASE("a text that is followed by a colon is not taken for a key") {
  CHECK(read(R"({"a":"b":1})") ==
        "a: invalid JSON: a comma, colon, key or bracket is missing or out of place");
}

TEST_CASE("a value's path is found from its node") {
  Arena arena;
  const emend_json* root =
      JsonParser().parse_copy(R"({"x":[[]],"turns":[{},{"model":{}}]})", arena);
  const emend_json* model = root + root->span - 1;

  CHECK(path_to(root, model, "id", PathStyle::kField) == "turns[1].model.id");
  CHECK(path_to(root, model, {}, PathStyle::kPointer) == "/turns/1/model");
  CHECK(path_to(root, nullptr, {}, PathStyle::kField).empty());
}

TEST_CASE("a path shows any key of valid JSON, unless it is as long as a sentence") {
  Arena arena;
  const emend_json* root = JsonParser().parse_copy(R"({"Chat ID":{"Réponse":1}})", arena);

  CHECK(path_to(root, root + 2, {}, PathStyle::kField) == "Chat ID.Réponse");
  CHECK(path_to(root, root + 1, std::string(100, 'a'), PathStyle::kField) == "Chat ID....");
}
