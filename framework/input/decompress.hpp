#pragma once

#include <memory>

#include "framework/input/stream.hpp"

namespace emend::host {

/// A stream of what `packed` holds if it starts as gzip or zstd does, and otherwise null.
std::unique_ptr<Stream> decompress(Stream& packed);

}  // namespace emend::host
