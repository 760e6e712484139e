#pragma once

#include <filesystem>

#include "emend/call.hpp"

namespace emend::hosted {

/// Replaces what `folder` holds by a compressed tar's plain files. None can land outside it.
void unpack(const std::filesystem::path& archive, const std::filesystem::path& folder,
            const Call& call);

}  // namespace emend::hosted
