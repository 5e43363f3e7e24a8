#pragma once

#include "brood/report/document.hpp"
#include "brood/report/wording.hpp"
#include "brood/store/results_model.hpp"

namespace brood::report {

/// Every setting, range, seed, budget and version, how the statistics were made, and the commands
/// that repeat the study. It holds no user name, host name or folder.
Section methods_section(const Results& results);

}  // namespace brood::report
