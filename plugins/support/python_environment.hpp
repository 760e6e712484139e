#pragma once

#include <functional>
#include <string>
#include <vector>

#include "emend/plugin.hpp"

namespace emend::support {

/// The Python in which the training driver runs.
class PythonEnvironment {
 public:
  /// Runs a program to its end, and gives its exit status.
  using Runner = std::function<int(const std::vector<std::string>& arguments)>;

  explicit PythonEnvironment(const Setup& setup);

  /// The one that the option `python` names, or else one in the user's cache, which is set up first
  /// if need be.
  [[nodiscard]] std::string interpreter(const Runner& run,
                                        const std::function<void(std::string)>& say,
                                        const Call& call) const;
  /// What lets the interpreter find the driver.
  [[nodiscard]] static std::vector<std::string> variables();

 private:
  std::string named_;
};

}  // namespace emend::support
