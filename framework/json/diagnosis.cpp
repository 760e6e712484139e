#include "framework/json/diagnosis.hpp"

#include <algorithm>
#include <cctype>
#include <functional>
#include <optional>
#include <vector>

#include "emend/json.hpp"
#include "framework/json/limits.hpp"
#include "framework/json/spelling.hpp"

namespace emend::host {
namespace {

constexpr std::string_view kNotUtf8 = "the text is not valid UTF-8; save the file as UTF-8";
constexpr std::string_view kUnclosedText =
    "invalid JSON: the text has no closing quote on its line";
constexpr std::string_view kRawControl =
    "invalid JSON: the text has a control character that is not escaped";
constexpr std::string_view kEndsEarly =
    "invalid JSON: the record ends before its brackets are closed";

constexpr std::string_view kStrayQuote =
    "invalid JSON: a comma is missing after the text, or a quote in it is not escaped";
constexpr std::string_view kNotJson =
    "invalid JSON: a record must start with {; is the file CSV, or other text?";
constexpr std::string_view kNotANumber =
    "invalid JSON: NaN and Infinity are no JSON values; write null";

constexpr std::size_t kLongestKey = 40;
constexpr std::size_t kLongestPath = 12;

struct Step {
  bool in_object;
  std::string_view key;
  std::size_t index;
};

/// In broken JSON, what stands where a key would may be chat text.
bool looks_like_a_key(std::string_view key) {
  return key.size() <= kLongestKey && std::ranges::all_of(key, [](unsigned char c) {
           return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.' || c == '$';
         });
}

/// In valid JSON a key is one, such as a column's name, unless it is as long as a sentence.
bool is_short(std::string_view key) { return key.size() <= 2 * kLongestKey; }

std::string spell(const std::vector<Step>& steps, PathStyle style,
                  bool (*may_show)(std::string_view key)) {
  std::string path;
  for (const Step& step : steps) {
    if (static_cast<std::size_t>(&step - steps.data()) == kLongestPath) return path + "...";
    if (step.in_object && step.key.empty()) break;
    const std::string name = !step.in_object       ? std::to_string(step.index)
                             : !may_show(step.key) ? "..."
                                                   : std::string(step.key);
    if (style == PathStyle::kPointer) {
      path += "/" + name;
    } else {
      path += !step.in_object ? "[" + name + "]" : path.empty() ? name : "." + name;
    }
  }
  return path;
}

/// Follows strings and brackets through a document that may be broken in any way.
class Tracker {
 public:
  explicit Tracker(std::string_view json) : json_(json) {}

  /// Goes up to `limit`, or to a fault that shows without a grammar.
  std::optional<std::string_view> advance(std::size_t limit) {
    for (; at_ < limit; ++at_) {
      const char byte = json_[at_];
      if (byte == '"') {
        if (const auto problem = pass_string()) return problem;
      } else if (byte == '{' || byte == '[') {
        if (steps_.size() == kDeepestRecord) return kTooDeep;
        steps_.push_back({byte == '{', {}, 0});
      } else if (steps_.empty()) {
        continue;
      } else if (byte == '}' || byte == ']') {
        steps_.pop_back();
      } else if (byte == ',') {
        steps_.back() = {steps_.back().in_object, {}, steps_.back().index + 1};
      }
    }
    return is_utf8(json_.substr(0, at_)) || limit < json_.size() ? std::nullopt
                                                                 : std::optional(kNotUtf8);
  }

  [[nodiscard]] bool is_inside() const { return !steps_.empty(); }
  [[nodiscard]] Diagnosis here(std::string_view problem) const {
    return {at_, spell(steps_, PathStyle::kField, looks_like_a_key), problem};
  }

 private:
  std::optional<std::string_view> pass_string() {
    const std::size_t first = at_ + 1;
    std::size_t end = first;
    for (; end < json_.size() && json_[end] != '"'; ++end) {
      if (json_[end] == '\\' && end + 1 < json_.size()) ++end;
      if (json_[end] == '\n' || json_.substr(end, 2) == "\r\n") return kUnclosedText;
      if (static_cast<unsigned char>(json_[end]) < 0x20) return kRawControl;
    }
    if (end == json_.size()) return kUnclosedText;
    const std::string_view text = json_.substr(first, end - first);
    if (!is_utf8(text)) return kNotUtf8;
    const std::size_t next = json_.find_first_not_of(" \t\r\n", end + 1);
    const char follower = next != std::string_view::npos ? json_[next] : ',';
    if (is_inside() && steps_.back().key.empty() && follower == ':') steps_.back().key = text;
    at_ = end;
    if (std::string_view(",:]}").find(follower) == std::string_view::npos) return kStrayQuote;
    return std::nullopt;
  }

  std::string_view json_;
  std::size_t at_ = 0;
  std::vector<Step> steps_;
};

}  // namespace

Diagnosis diagnose(std::string_view json, const SyntaxError& error) {
  Tracker tracker(json);
  if (error.problem == kTooLarge) return tracker.here(kTooLarge);
  while (!json.empty() && is_json_space(json.back())) json.remove_suffix(1);
  if (!json.starts_with('{') && !json.starts_with('[') && is_utf8(json))
    return tracker.here(kNotJson);
  // simdjson turns down a document that does not end in its closing bracket before it reads any.
  const bool cut_short = json.starts_with('{') && !json.ends_with('}');
  const std::size_t limit = cut_short ? json.size() : std::min(error.offset, json.size());
  if (const auto problem = tracker.advance(limit)) return tracker.here(*problem);
  for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
    if (json.substr(limit).starts_with(word)) return tracker.here(kNotANumber);
  }
  return tracker.here(limit == json.size() && tracker.is_inside() ? kEndsEarly : error.problem);
}

std::string path_to(const emend_json* root, const emend_json* node, std::string_view key,
                    PathStyle style) {
  const auto holds = [node](const emend_json* top) {
    return std::less_equal()(top, node) && std::less()(node, top + top->span);
  };
  std::vector<Step> steps;
  for (const emend_json* at = root; root != nullptr && holds(at) && at != node;) {
    const bool in_object = at->kind == EMEND_JSON_OBJECT;
    std::size_t index = 0;
    for (++at; !holds(at); at += at->span) ++index;
    steps.push_back({in_object, Json(at).key(), index});
  }
  if (!key.empty()) steps.push_back({true, key, 0});
  return spell(steps, style, is_short);
}

}  // namespace emend::host
