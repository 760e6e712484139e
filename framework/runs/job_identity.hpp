#pragma once

#include <string>

#include "framework/runs/run.hpp"
#include "framework/runs/training.hpp"

namespace emend::host {

/// Stands for an example's conversation by its first input and its id without any `idPrefix`, so
/// that it is still known after a source has gained one.
std::string hash_session(const Example& example, const Pipeline& pipeline);

/// Equal for runs that would have a service do the same work.
std::string hash_job(const Training& training, const std::string& train_fingerprint);

/// Throws `UsageError` if another such run may have a job at the service.
void refuse_second_bill(const Pipeline& pipeline, const Run& run);

}  // namespace emend::host
