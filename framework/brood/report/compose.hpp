#pragma once

#include <vector>

#include "brood/report/document.hpp"
#include "brood/report/overall.hpp"
#include "brood/report/speed.hpp"

namespace brood::report {

/// Puts a report together: the summary, the ranking across problems, each problem, speed,
/// methods and the appendices. Its figures are not yet drawn.
Document compose(const Results& results, const std::vector<Analysis>& analyses,
                 const Overall& overall, const std::vector<Benchmarks>& benchmarks);

}  // namespace brood::report
