#pragma once

#include <span>
#include <vector>

/// Plain functions on numbers. A sample may hold infinities, which is how a failed run is counted,
/// but no NaN. The summary of an empty sample is NaN.
namespace brood::statistics {

using Sample = std::span<const double>;

std::vector<double> sorted(Sample values);

double mean(Sample values);
/// With n - 1 degrees of freedom.
double standard_deviation(Sample values);
/// Interpolates linearly between the two nearest values; `share` is from 0 to 1.
double quantile(Sample values, double share);
double median(Sample values);
/// The mean without the lowest and the highest quarter, each rounded down to whole values.
double interquartile_mean(Sample values);
/// Its standard error, from the winsorised variance. Infinite if the mean is, or for one value.
double interquartile_mean_error(Sample values);

/// From 1 for the lowest value. Equal values share the mean of their ranks.
std::vector<double> ranks(Sample values);

/// The share of the variance of `values` that lies between the groups (eta squared). The groups
/// need not cover all the values; then their differences from their own mean count.
double variance_explained(Sample values, const std::vector<std::vector<double>>& groups);

}  // namespace brood::statistics
