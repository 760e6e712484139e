#pragma once

#include <string>
#include <vector>

#include "emend/trainer.hpp"

namespace emend::hosted {

/// Throws if a row of these sides' files holds a secret that is not in the list `allowed`. The
/// message names the examples and the kinds, never a secret.
void refuse_secrets(const Job& job, const std::vector<std::string>& sides, Json allowed);

}  // namespace emend::hosted
