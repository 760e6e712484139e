// A user's part in evaluations and stored replies.
#pragma once

#include <cstdint>
#include <filesystem>

#include "framework/evals/evaluation.hpp"
#include "framework/forget/traces.hpp"

namespace emend::host {

void trace_in_evaluation(const Pipeline& pipeline, const Evaluation& evaluation, Traces& traces,
                         const StopFlag& stop);

/// Leaves it as if it had never had the user's cases, and gives their number. After a kill, doing
/// it again finishes it.
std::uint64_t erase_from_evaluation(const Pipeline& pipeline, Evaluation evaluation,
                                    const Traces& traces, const StopFlag& stop);

/// Gives the number of replies that were the user's.
std::uint64_t erase_from_replies(const std::filesystem::path& store, const Traces& traces,
                                 const StopFlag& stop);

}  // namespace emend::host
