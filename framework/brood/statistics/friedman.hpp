#pragma once

#include <cstddef>
#include <vector>

namespace brood::statistics {

/// Friedman's test of whether some candidates rank better than others, over blocks (seeds or
/// problems) on which all of them ran.
struct Friedman {
  std::vector<double> mean_ranks;  ///< For each candidate; 1 is the lowest value.
  double statistic = 0;            ///< Corrected for ties.
  /// Exact for two candidates (the sign test) and for tiny tables. From seeded permutations for up
  /// to 400 values, and from the chi-squared distribution beyond.
  double p_value = 1;
};

/// values[block][candidate], lower being better. With under two blocks or two candidates, the
/// p-value is 1.
Friedman friedman(const std::vector<std::vector<double>>& values);

/// The blocks in which one candidate has a lower value than another, and a higher one.
struct Wins {
  std::size_t wins = 0;
  std::size_t losses = 0;

  /// Of the exact, two-sided sign test.
  double p_value() const;
};

Wins wins_of(const std::vector<std::vector<double>>& values, std::size_t one, std::size_t other);

}  // namespace brood::statistics
