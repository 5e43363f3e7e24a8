#pragma once

#include <string>
#include <vector>

#include "brood/report/overall.hpp"

// The report's numbers in full, as CSV with one observation to a row.
namespace brood::report {

/// A row for each configuration on each problem in each stage.
std::string summary_csv(const std::vector<Analysis>& analyses);
std::string comparisons_csv(const std::vector<Analysis>& analyses);
std::string across_problems_csv(const Overall& overall);

}  // namespace brood::report
