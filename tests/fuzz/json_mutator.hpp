#pragma once

#include <array>
#include <boost/json.hpp>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

/// Changes one value in lines of JSON. Changing bytes nearly always breaks the syntax, and then no
/// source sees the record.
class JsonMutator {
 public:
  explicit JsonMutator(unsigned seed) : random_(seed) {}

  /// Empty unless each line is JSON.
  std::string mutate(std::string_view lines) {
    Value all(boost::json::array_kind, &memory_);
    while (!lines.empty()) {
      const std::size_t end = std::min(lines.find('\n'), lines.size() - 1) + 1;
      boost::json::error_code error;
      all.as_array().push_back(boost::json::parse(lines.substr(0, end), error, &memory_));
      if (error) return {};
      lines.remove_prefix(end);
    }
    gather(all);
    change(*values_[below(values_.size())]);
    std::string changed;
    for (const Value& record : all.is_array() ? all.as_array() : boost::json::array{all})
      changed += boost::json::serialize(record) + '\n';
    return changed;
  }

 private:
  using Value = boost::json::value;

  std::size_t below(std::size_t limit) { return random_() % limit; }
  Value any_value() { return *values_[below(values_.size())]; }

  void gather(Value& value) {
    values_.push_back(&value);
    if (auto* list = value.if_array()) {
      for (Value& element : *list) gather(element);
    } else if (auto* members = value.if_object()) {
      for (auto& member : *members) gather(member.value());
    }
  }

  static std::string mutated(std::string text) {
    constexpr std::size_t kMostAdded = 32;
    const std::size_t size = text.size();
    text.resize(size + kMostAdded);
    text.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(text.data()), size, text.size()));
    return text;
  }

  void change(Value& value) {
    constexpr std::array kOddValues{"null",  "true", "false", "0", "-1",
                                    "1e300", "\"\"", "[]",    "{}"};
    const std::size_t choice = below(8);
    if (choice == 0) {
      value = boost::json::parse(kOddValues.at(below(kOddValues.size())));
    } else if (auto* text = value.if_string(); text != nullptr && choice > 2) {
      *text = mutated(std::string(*text));
    } else if (auto* list = value.if_array(); list != nullptr && !list->empty() && choice > 1) {
      change_elements(*list);
    } else if (auto* members = value.if_object(); members != nullptr && choice > 1) {
      change_members(*members);
    } else {
      value = any_value();
    }
  }

  void change_elements(boost::json::array& list) {
    auto* const at = list.begin() + below(list.size());
    below(2) == 0 ? list.erase(at) : list.insert(at, Value(list[below(list.size())]));
  }

  void change_members(boost::json::object& members) {
    if (members.empty()) return;
    const std::string key((members.begin() + below(members.size()))->key());
    if (below(2) == 0) {
      members.erase(key);
    } else {
      members.insert_or_assign(mutated(key), any_value());
    }
  }

  std::minstd_rand random_;
  boost::json::monotonic_resource memory_;
  std::vector<Value*> values_;
};
