#pragma once

#include <unistd.h>

#include <iostream>
#include <string>

#include "framework/base/errors.hpp"

namespace emend::cli {

/// Returns only if a person at the terminal says yes. `options` is what a script gives instead.
inline void require_consent(const std::string& question, const std::string& options) {
  if (::isatty(STDIN_FILENO) == 0)
    throw host::UsageError("a person must decide: run this at a terminal, or give " + options);
  std::cerr << question << " [y/N] ";
  std::string answer;
  std::getline(std::cin, answer);
  if (answer != "y" && answer != "Y" && answer != "yes")
    throw host::DataError("nothing was changed");
}

}  // namespace emend::cli
