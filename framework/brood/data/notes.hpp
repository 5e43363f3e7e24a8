#pragma once

#include <string>
#include <vector>

#include "brood/data/fitting.hpp"
#include "brood/data/target.hpp"

namespace brood {

// Sentences on what may make a table's scores misleading. They name columns, and never the file.
// `fits` has one entry for each column of `table`.

/// Likely marks of missing values, and texts that may be slips.
std::vector<std::string> notes_on_cells(const Table& table, const Target& target,
                                        const std::vector<Fit>& fits);
/// If the rows look grouped or in time order, so that a random split would leak. Otherwise empty.
std::string note_on_leaks(const Table& table, const Target& target, const std::vector<Fit>& fits);

}  // namespace brood
