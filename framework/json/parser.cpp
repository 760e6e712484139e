#include "framework/json/parser.hpp"

#include <simdjson.h>

#include <algorithm>
#include <new>
#include <utility>

#include "framework/json/limits.hpp"
#include "framework/json/spelling.hpp"

namespace emend::host {
namespace {

namespace ondemand = simdjson::ondemand;

static_assert(kPadding >= simdjson::SIMDJSON_PADDING);

constexpr std::string_view kBadStructure =
    "invalid JSON: a comma, colon, key or bracket is missing or out of place";
constexpr std::string_view kBadValue = "invalid JSON: a value is missing or misspelled";
constexpr std::string_view kBadEscape = "invalid JSON: the text has an invalid escape";
constexpr std::string_view kTrailing = "invalid JSON: there is more after the record's end";

bool is_number(std::string_view token) {
  const auto skip = [&token](char a, char b) {
    const bool found = token.starts_with(a) || token.starts_with(b);
    token.remove_prefix(found ? 1 : 0);
    return found;
  };
  const auto skip_digits = [&token] {
    const std::size_t before = token.size();
    while (!token.empty() && token[0] >= '0' && token[0] <= '9') token.remove_prefix(1);
    return token.size() < before;
  };
  skip('-', '-');
  if (!skip('0', '0') && !skip_digits()) return false;
  if (skip('.', '.') && !skip_digits()) return false;
  if (skip('e', 'E')) {
    skip('+', '-');
    if (!skip_digits()) return false;
  }
  return token.empty();
}

/// On-Demand checks only what is visited, so this visits everything. Numbers are checked but not
/// converted, as they may have any number of digits.
class Walk {
 public:
  Walk(std::string_view json, Tape& tape, Arena& arena)
      : json_(json), tape_(&tape), speller_(json, arena) {}

  std::optional<SyntaxError> run(ondemand::document& document) {
    std::string_view first;
    const bool whole =
        document.raw_json_token().get(first) == simdjson::SUCCESS && visit(document, first, {}, 1);
    const char* next = json_.data() + json_.size();
    // A number or a literal at the root has only been looked at, and its token runs up to the next.
    const bool at_end =
        document.current_location().get(next) != simdjson::SUCCESS ||
        (next == first.data() && first.data() + first.size() == json_.data() + json_.size());
    if (whole && at_end) return std::nullopt;
    if (error_.problem.empty()) fail(next, whole ? kTrailing : kBadStructure);
    return error_;
  }

  [[nodiscard]] std::uint64_t lone_surrogates() const { return speller_.lone_surrogates(); }

 private:
  template <class Value>
  bool visit(Value& value, std::string_view token, Text key, int depth) {
    if (token.empty()) return fail(token.data(), kBadValue);
    if (token[0] != '{' && token[0] != '[') {
      // Reading a string, rather than skipping it, keeps On-Demand from taking it for a key.
      if (token[0] == '"' && value.get_raw_json_string().error() != simdjson::SUCCESS) return false;
      return add_scalar(token, key);
    }
    if (depth > kDeepestRecord) return fail(token.data(), kTooDeep);
    const std::size_t index = tape_->size();
    add(key, {}, token[0] == '{' ? EMEND_JSON_OBJECT : EMEND_JSON_ARRAY);
    std::uint32_t children = 0;
    if (!(token[0] == '{' ? visit_members(value, depth, children)
                          : visit_elements(value, depth, children)))
      return false;
    (*tape_)[index].size = children;
    (*tape_)[index].span = static_cast<std::uint32_t>(tape_->size() - index);
    return true;
  }

  template <class Value>
  bool visit_members(Value& value, int depth, std::uint32_t& count) {
    ondemand::object object;
    if (value.get_object().get(object) != simdjson::SUCCESS) return false;
    for (auto entry : object) {
      if (entry.error() != simdjson::SUCCESS) return false;
      ondemand::field& field = entry.value_unsafe();
      const std::string_view token = field.value().raw_json_token();
      const char* key_end = token.data() - 2;
      while (*key_end != '"') --key_end;
      const Text key = speller_.spell(field.key().raw(), key_end);
      if (!present(key)) return fail(key_end, kBadEscape);
      if (!visit(field.value(), token, key, depth + 1)) return false;
      ++count;
    }
    return true;
  }

  template <class Value>
  bool visit_elements(Value& value, int depth, std::uint32_t& count) {
    ondemand::array array;
    if (value.get_array().get(array) != simdjson::SUCCESS) return false;
    for (auto entry : array) {
      if (entry.error() != simdjson::SUCCESS) return false;
      ondemand::value& element = entry.value_unsafe();
      if (!visit(element, element.raw_json_token(), {}, depth + 1)) return false;
      ++count;
    }
    return true;
  }

  bool add_scalar(std::string_view token, Text key) {
    while (is_json_space(token.back())) token.remove_suffix(1);
    if (token[0] == '"') {
      const Text text = speller_.spell(token.data() + 1, &token.back());
      return present(text) ? add(key, text, EMEND_JSON_STRING) : fail(token.data(), kBadEscape);
    }
    if (token == "null") return add(key, {}, EMEND_JSON_NULL);
    if (token == "true") return add(key, {}, EMEND_JSON_TRUE);
    if (token == "false") return add(key, {}, EMEND_JSON_FALSE);
    return is_number(token) ? add(key, verbatim(token), EMEND_JSON_NUMBER)
                            : fail(token.data(), kBadValue);
  }

  bool add(Text key, Text token, std::uint32_t kind) {
    tape_->push_back({key.data, token.data, static_cast<std::uint32_t>(key.size),
                      static_cast<std::uint32_t>(token.size), 1, kind});
    return true;
  }

  bool fail(const char* at, std::string_view problem) {
    error_ = {static_cast<std::size_t>(at - json_.data()), problem};
    return false;
  }

  std::string_view json_;
  Tape* tape_;
  Speller speller_;
  SyntaxError error_{};
};

}  // namespace

struct JsonParser::State {
  ondemand::parser parser;
  Tape scratch;
  std::uint64_t lone_surrogates = 0;
};

JsonParser::JsonParser() : state_(std::make_unique<State>()) {}
JsonParser::~JsonParser() = default;

std::optional<SyntaxError> JsonParser::parse(std::string_view json, Tape& tape, Arena& arena) {
  if (json.size() > kLargestRecord) return SyntaxError{0, kTooLarge};
  ondemand::document document;
  const auto status =
      state_->parser.iterate(json.data(), json.size(), json.size() + kPadding).get(document);
  if (status == simdjson::MEMALLOC) throw std::bad_alloc();
  if (status != simdjson::SUCCESS) return SyntaxError{json.size(), kBadValue};

  const std::size_t before = tape.size();
  Walk walk(json, tape, arena);
  const std::optional<SyntaxError> error = walk.run(document);
  if (error) tape.resize(before);
  if (!error) state_->lone_surrogates += walk.lone_surrogates();
  return error;
}

const emend_json* JsonParser::parse_copy(std::string_view json, Arena& arena) {
  Tape& tape = state_->scratch;
  tape.clear();
  if (parse(padded_copy(json, arena), tape, arena)) return nullptr;
  auto* copy = reinterpret_cast<emend_json*>(arena.allocate(tape.size() * sizeof(emend_json)));
  std::ranges::copy(tape, copy);
  return copy;
}

std::uint64_t JsonParser::take_lone_surrogates() {
  return std::exchange(state_->lone_surrogates, 0);
}

}  // namespace emend::host
