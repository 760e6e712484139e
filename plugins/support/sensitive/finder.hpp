#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "emend/types.hpp"
#include "support/sensitive/clues.hpp"
#include "support/sensitive/finding.hpp"
#include "support/sensitive/reading.hpp"

namespace emend::sensitive {

/// What a team adds to the built-in kinds, and exempts from them.
class OwnRules {
 public:
  virtual ~OwnRules() = default;
  [[nodiscard]] virtual bool has_matchers() const = 0;
  virtual void match(std::string_view utf8, Findings& found) const = 0;
  [[nodiscard]] virtual bool allows(const Finding& finding, std::string_view written) const = 0;
};

/// Finds secrets and personal data, in time linear in the text. Use one for each thread.
///
/// A text that is JSON is searched string by string and number by number, so no finding touches
/// its syntax. Findings come in order, do not overlap, and never cut an escape.
class Finder {
 public:
  /// `own` must outlive the finder.
  explicit Finder(Kinds kinds, const OwnRules* own = nullptr) : kinds_(kinds), own_(own) {}

  /// `label` is the JSON key of which the text is the value. With `expects_json`, a text that is
  /// only a number counts as JSON too. The result lasts until the next call.
  const Findings& find(Text text, std::string_view label = {}, bool expects_json = false);
  /// The same for JSON that is not inside a string, such as a row of a file.
  const Findings& find_in_json(std::string_view utf8);

 private:
  static constexpr std::size_t kDeepest = 6;

  void search_string(std::string_view spelled, std::string_view label, std::size_t depth,
                     bool expects_json);
  bool search_json(std::string_view json, std::string_view label, std::size_t depth);
  void search_scalar(std::string_view json, std::size_t at, std::string_view label,
                     std::size_t depth);
  void search_number(std::string_view digits, std::string_view label, std::size_t depth);
  void search_prose(std::string_view utf8, std::string_view label);
  void match_built_in(const Passage& passage);
  void settle(std::size_t first, std::string_view utf8);
  [[nodiscard]] bool has_own_matchers() const { return own_ != nullptr && own_->has_matchers(); }

  Kinds kinds_;
  const OwnRules* own_;
  Clues clues_;
  std::array<Reading, kDeepest + 1> unescaped_;
  Reading simplified_;
  Findings found_;
};

/// The key that says what a value is: its own, or its parent's in {"phone": {"home": ...}}.
std::string_view telling_key(std::string_view key, std::string_view parent);

}  // namespace emend::sensitive
