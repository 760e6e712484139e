// Tests values with libjq. Version 1.6 rounds large integers, so nothing is copied back out.
#pragma once

extern "C" {
#include <jq.h>
}

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "emend/call.hpp"

namespace emend::support {

/// Owns one reference to a jq value.
class JqValue {
 public:
  explicit JqValue(jv value = jv_null()) : value_(value) {}
  JqValue(const JqValue& other) : value_(jv_copy(other.value_)) {}
  JqValue(JqValue&& other) noexcept : value_(other.release()) {}
  JqValue& operator=(JqValue other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~JqValue() { jv_free(value_); }

  static JqValue object() { return JqValue(jv_object()); }
  static JqValue array() { return JqValue(jv_array()); }
  static JqValue of(std::string_view utf8) {
    return JqValue(jv_string_sized(utf8.data(), static_cast<int>(utf8.size())));
  }
  /// Null if the text is absent.
  static JqValue from(Text text, const Call& call);
  static JqValue from(Json json, const Call& call);

  [[nodiscard]] bool is_null() const { return jv_get_kind(value_) == JV_KIND_NULL; }
  /// Sets a member, unless the value is null.
  JqValue& set(std::string_view key, JqValue value);
  JqValue& append(JqValue value);
  void truncate(std::size_t size);
  jv release() { return std::exchange(value_, jv_null()); }

 private:
  jv value_;
};

class JqTest {
 public:
  /// Throws `BadValue` if the expression does not compile.
  explicit JqTest(Json expression);

  /// Whether any output is neither false nor null. Throws if the expression fails.
  bool holds(JqValue input);

 private:
  struct Teardown {
    void operator()(jq_state* state) const { jq_teardown(&state); }
  };

  std::string option_;
  std::string compile_error_;
  std::unique_ptr<jq_state, Teardown> state_;
};

}  // namespace emend::support
