#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace emend::support {

/// Which parts of its input a jq expression can read, so that the rest need not be built.
///
/// It understands comparisons of paths and literals, and whatever a path is piped into. For any
/// other expression it answers that everything is read.
class JqPaths {
 public:
  explicit JqPaths(std::string_view expression);

  /// Some part of `.key`.
  [[nodiscard]] bool reads(std::string_view key) const;
  /// Some part of `.key.member`.
  [[nodiscard]] bool reads(std::string_view key, std::string_view member) const;

 private:
  bool take_token(std::string_view& rest);

  std::vector<std::pair<std::string, std::string>> paths_;  // No member: all of the key's value.
  bool reads_everything_ = false;
};

}  // namespace emend::support
