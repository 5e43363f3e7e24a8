#pragma once

#include <filesystem>
#include <ostream>
#include <vector>

#include "brood/core/json.hpp"

namespace brood {

/// The records of read_results() as CSV, with a column for each dotted key but those of the
/// curve, the metrics' directions and the sources' hashes.
void write_results_csv(const std::vector<std::filesystem::path>& folders, std::ostream& out);

/// The same table as an array of [name, values] for each column, with null for an empty cell.
Json results_table(const std::vector<std::filesystem::path>& folders);

}  // namespace brood
