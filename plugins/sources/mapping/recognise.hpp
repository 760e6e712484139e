#pragma once

#include "emend/source.hpp"

namespace emend::mapping {

/// Guesses the fields of a table whose columns look like a chat.
Recognition recognise_table(const Sample& sample);

}  // namespace emend::mapping
