#pragma once

#include <vector>

#include "brood/report/document.hpp"
#include "brood/report/figures/palette.hpp"
#include "brood/report/overall.hpp"

namespace brood::report {

/// The share of BBOB's targets that each contender reached against its evaluations, for each number
/// of dimensions. It has no blocks if no problem is `bbob`.
Section bbob_section(const std::vector<Analysis>& analyses, const Overall& overall,
                     const Palette& palette);

}  // namespace brood::report
