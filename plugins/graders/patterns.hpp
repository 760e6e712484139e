#pragma once

#include <re2/re2.h>

#include <string_view>

#define EMEND_PATTERN_OPTIONS                                                                     \
  R"("ignoreCase": {"type": "boolean", "default": false, "description": "Ignore letter case."},)" \
  R"("negate": {"type": "boolean", "default": false, "description": "Score 1 if it is not there."})"

namespace emend::graders {

inline RE2::Options pattern_options(bool ignore_case, bool is_literal) {
  RE2::Options options(RE2::Quiet);
  options.set_case_sensitive(!ignore_case);
  options.set_literal(is_literal);
  return options;
}

inline bool is_found(const RE2& pattern, std::string_view text) {
  return RE2::PartialMatch({text.data(), text.size()}, pattern);
}

}  // namespace emend::graders
