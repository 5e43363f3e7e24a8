#pragma once

#include <cstddef>
#include <string>

#include "brood/store/results_model.hpp"

namespace brood::store {

inline constexpr double significance = 0.05;

/// The two-sided test of two configurations on one problem, before any correction.
struct PairTest {
  /// wilcoxon or mann-whitney for independent runs; corrected-t, or corrected-t-ranks, for
  /// overlapping splits; corrected-z for shared test rows.
  std::string test;
  bool by_speed = false;  ///< On the evaluations to solve, and not on the reported metric.
  bool paired = false;
  std::size_t runs = 0;  ///< Pairs, or the runs of the one that has fewer.
  double p_value = 1;
  double least_p_value = 1;  ///< The lowest that so many runs could give.
  double a12 = 0.5;          ///< The chance that a's value is the larger.
  double a_is_better = 0.5;  ///< The same for the better value.
  bool favours_a = false;
  bool tie = false;  ///< Whether the results are the same, to their precision.
};

/// Tests the evaluations to solve if `by_speed`, and otherwise the reported metric.
PairTest test_pair(const ProblemResults& problem, const Configuration& a, const Configuration& b,
                   bool by_speed);

/// The fewest pairs with which an exact test can be significant in a family of so many tests.
std::size_t pairs_needed(std::size_t family);

}  // namespace brood::store
