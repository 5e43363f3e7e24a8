#pragma once

#include <filesystem>
#include <ostream>
#include <vector>

namespace brood {

/// The records of read_results() as CSV, with a column for each dotted key but those of the
/// curve, the metrics' directions and the sources' hashes.
void write_results_csv(const std::vector<std::filesystem::path>& folders, std::ostream& out);

}  // namespace brood
