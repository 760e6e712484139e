#pragma once

#include <string>
#include <vector>

#include "emend/source.hpp"
#include "sources/mapping/options.hpp"
#include "support/sqlite.hpp"

namespace emend::mapping {

/// None for a table that cannot be read here, such as one that needs an extension.
std::vector<std::string> columns_in(const support::Database& database, const std::string& table);

void read_sqlite(Feed& feed, const std::string& file, const Options& options, const Call& call);

}  // namespace emend::mapping
