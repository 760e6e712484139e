// A user's part in runs.
#pragma once

#include <boost/json/value.hpp>
#include <string>

#include "framework/forget/traces.hpp"
#include "framework/runs/run.hpp"

namespace emend::host {

void trace_in_run(const Run& run, Traces& traces, const StopFlag& stop);

/// Whether the user's text is among its rows, or was until it was revoked.
bool holds_user(const Run& run, const Traces& traces, const StopFlag& stop);

/// Marks it as revoked, ends its job, and removes all that may quote its rows but a finished
/// model. Gives why the job could not be ended, or nothing. Doing it again finishes what is left.
std::string revoke(const Pipeline& pipeline, Run& run, const std::string& user_hash,
                   const StopFlag& stop);

/// What a service knows the run by: the members `job` and `...File` of its trainer's state, if
/// that is a JSON object.
boost::json::object receipts_of(const Run& run);

}  // namespace emend::host
