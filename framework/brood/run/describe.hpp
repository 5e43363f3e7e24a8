#pragma once

#include <string>

#include "brood/run/run.hpp"

namespace brood {

/// Problem::describe, in whole lines.
std::string describe(const Problem& problem);
/// For people, before a run: the problem, the network, the trainer and the budget.
std::string describe(const Plan& plan);
/// For people, after a successful run: the problem's own display, weight ranges, effort and scores.
std::string describe(const Plan& plan, const Outcome& outcome);

}  // namespace brood
