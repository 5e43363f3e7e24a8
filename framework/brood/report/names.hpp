#pragma once

#include <string>
#include <vector>

#include "brood/report/wording.hpp"
#include "brood/store/results_model.hpp"

namespace brood::report {

/// Distinct names that fit a figure, for configurations that are shown together. They are the
/// labels if those are short; otherwise the method and only the settings that differ among those
/// shown; and if even that is long, the method and the configuration's number.
std::vector<std::string> short_names(const std::vector<const Configuration*>& shown);

/// A number to three digits, or the text.
std::string level_text(const Level& level);

}  // namespace brood::report
