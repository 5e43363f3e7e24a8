#pragma once

#include <array>
#include <string>
#include <vector>

#include "brood/data/fitting.hpp"
#include "brood/data/target.hpp"

namespace brood {

/// In quotes only if that is needed to tell it from its neighbours.
std::string shown(const std::string& text);
/// With commas between, and "and 3 more" past `most`.
std::string listed(const std::vector<std::string>& items, std::size_t most = 12);

// Whole lines that tell the user what was understood. `fits` has one entry for each column of
// `table`.

std::string describe_rows(const Table& table, std::array<std::size_t, 3> sizes,
                          std::size_t without_target);
std::string describe_target(const Target& target);
std::string describe_columns(const Table& table, const Target& target,
                             const std::vector<Fit>& fits);

std::string no_inputs_message(const Table& table, const Target& target,
                              const std::vector<Fit>& fits);

/// Throws an InputError if the last row is a spreadsheet's line of totals.
void refuse_total_row(const Table& table, const Target& target);

}  // namespace brood
