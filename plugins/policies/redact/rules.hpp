#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "emend/plugin.hpp"
#include "policies/redact/word_list.hpp"
#include "support/sensitive/finder.hpp"

namespace emend::redact {

/// What the options say to look for. The constructor refuses a bad pattern, name or file.
class Rules : public sensitive::OwnRules {
 public:
  explicit Rules(const Setup& setup);
  ~Rules() override;

  [[nodiscard]] sensitive::Kinds built_in_kinds() const { return built_in_kinds_; }
  /// Such as "EMAIL", by kind.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  [[nodiscard]] bool has_matchers() const override { return !patterns_.empty() || !words_.empty(); }
  void match(std::string_view utf8, sensitive::Findings& found) const override;
  [[nodiscard]] bool allows(const sensitive::Finding& finding,
                            std::string_view written) const override;

 private:
  class Pattern;

  std::uint32_t kind_named_by(Json member);
  void add_words(Json list, const Setup& setup);
  void allow(Json value);

  sensitive::Kinds built_in_kinds_ = 0;
  std::vector<std::string> names_;
  std::vector<std::unique_ptr<Pattern>> patterns_;
  WordList words_;
  std::unordered_set<std::string> allowed_;
};

}  // namespace emend::redact
