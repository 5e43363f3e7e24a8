#pragma once

#include <limits>
#include <vector>

#include "brood/statistics/summary.hpp"

/// 95% intervals from independent runs. They hold for skewed, two-peaked and tied samples too, and
/// do not depend on the order of the runs.
namespace brood::statistics {

/// NaN stands for a sample that is too small to give one.
struct Interval {
  double low = std::numeric_limits<double>::quiet_NaN();
  double high = std::numeric_limits<double>::quiet_NaN();
};

/// By a Bayesian bootstrap in which each end counts the sample's extreme on its side twice. Under
/// eight values it also covers the t interval of the trimmed mean. Needs five values.
Interval interquartile_mean_interval(Sample values);

/// Two of the values, chosen by the binomial distribution. Needs six.
Interval median_interval(Sample values);

/// Clopper and Pearson's interval. The counts need not be whole.
Interval success_interval(double successes, double runs);

struct Attempt {
  double cost = 0;
  bool solved = false;
};

/// Of the total cost divided by the number solved. By a Bayesian bootstrap with one run more: for
/// the lower end a success that cost nothing, and for the upper a failure that cost `budget`.
Interval cost_per_success_interval(std::vector<Attempt> attempts, double budget);

}  // namespace brood::statistics
