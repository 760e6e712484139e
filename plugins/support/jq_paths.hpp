#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace emend::support {

/// Which parts of its input a jq expression can read, so that the rest need not be built.
///
/// It understands comparisons and lists of paths and literals, `any` and `all` over those, and
/// whatever they are piped into. For any other expression it answers that everything is read.
class JqPaths {
 public:
  explicit JqPaths(std::string_view expression);

  /// Some part of `.key`.
  [[nodiscard]] bool reads(std::string_view key) const;
  /// Some part of `.key.member`.
  [[nodiscard]] bool reads(std::string_view key, std::string_view member) const;

 private:
  /// Takes a bracket and what follows it, up to `closing`.
  bool take_group(std::string_view& rest, char closing);
  bool take_token(std::string_view& rest);

  std::vector<std::pair<std::string, std::string>> paths_;  // No member: all of the key's value.
  bool reads_everything_ = false;
};

}  // namespace emend::support
