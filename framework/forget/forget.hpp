#pragma once

#include <boost/json/value.hpp>
#include <cstdint>
#include <string>
#include <vector>

#include "framework/engine/engine.hpp"

namespace emend::host {

struct Forgetting {
  std::uint64_t sessions = 0;
  std::uint64_t reviews = 0;
  std::uint64_t replies = 0;
  boost::json::array evaluations;    // `{eval, cases}`, with the number that were removed.
  std::vector<std::string> revoked;  // The runs that held the user, also those revoked before.
  std::string active_run;            // The one of them whose model is active, if any.

  // What may still hold the user's text.
  std::vector<std::string> sources;
  std::vector<std::string> exports;
  boost::json::array uploads;  // `{run, trainer, baseUrl, ids}`
  boost::json::array models;   // `{run, type, uri}`

  std::vector<std::string> problems;  // What it should have done, and could not.
};

/// Records a user as forgotten, and erases their text from `.emend`, whichever pipeline put it
/// there. The sources need not exist. If it is stopped or has problems, a further call goes on.
Forgetting forget(const Pipeline& pipeline, const std::string& user, const RunOptions& options);

}  // namespace emend::host
