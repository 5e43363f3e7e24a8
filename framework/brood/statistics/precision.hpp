#pragma once

#include <limits>
#include <vector>

#include "brood/statistics/summary.hpp"

namespace brood::statistics {

/// How far apart two scores must be to differ. Genes and networks are single precision, so by
/// default that is a few units in the last place of a float.
struct Precision {
  /// Values this close are equal, however small they are.
  double floor = 0;
  /// How far the scores range. A constant that is added to them all does not coarsen them.
  double span = std::numeric_limits<double>::infinity();

  /// The largest difference that is a tie, for values of this size.
  double at(double size) const;
};

/// The values in their order, with those that tie made equal.
std::vector<double> merge_ties(Sample values, const Precision& precision);
/// The same, with a tolerance for each value.
std::vector<double> merge_ties(Sample values, Sample tolerances);

}  // namespace brood::statistics
