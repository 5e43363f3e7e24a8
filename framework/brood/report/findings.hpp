#pragma once

#include <vector>

#include "brood/report/analysis.hpp"
#include "brood/report/document.hpp"
#include "brood/report/overall.hpp"

// The top of a report: the answer in plain sentences, and the reasons to doubt it.
namespace brood::report {

/// Two or three sentences for each method in focus, or else for the one that ranks best.
std::vector<Text> verdicts(const std::vector<Analysis>& analyses, const Overall& overall);

/// Where a problem's subject ranks, by how much, how surely and at what cost.
Text finding(const Analysis& analysis);

std::vector<Text> cautions(const Results& results, const std::vector<Analysis>& analyses);

}  // namespace brood::report
