#pragma once

#include <string_view>

#include "emend/format.hpp"
#include "support/flatten.hpp"
#include "support/format_options.hpp"

namespace emend::support {

/// Base of the formats whose rows hold flattened texts.
class FlatFormat : public JsonLinesFormat {
 public:
  static constexpr const char* kOptions = R"({"properties": {)" EMEND_ALTERNATE_OPTION "}}";

  explicit FlatFormat(const Setup& setup) : alternate_(setup.options["alternate"].boolean()) {}

  static std::string_view check(const Example& example, const Call&) {
    return check_flattening(example);
  }

 protected:
  void write_flat(const Input& input, Writer& row) const {
    flatten(input, alternate_, row.raw("\""));
    row.raw("\"");
  }

  static void write_flat(const Output& output, Writer& row) {
    flatten(output, row.raw("\""));
    row.raw("\"");
  }

 private:
  bool alternate_;
};

}  // namespace emend::support
