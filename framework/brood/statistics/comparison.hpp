#pragma once

#include <cstddef>
#include <vector>

#include "brood/statistics/precision.hpp"

/// Two-sided tests of two samples.
namespace brood::statistics {

/// The p-value of Wilcoxon's signed-rank test on the pairs (a[i], b[i]). Equal pairs are dropped,
/// and differences that only rounding tells apart share a rank. Exact for up to 50 unequal pairs,
/// or up to 200 if their ranks tie; otherwise normal.
double wilcoxon(Sample a, Sample b, const Precision& precision = {});

/// Which way that test leans: the ranks of the pairs where `a` is larger, less those of the pairs
/// where it is smaller.
double signed_rank_sum(Sample a, Sample b, const Precision& precision = {});

/// The p-value of the Mann-Whitney test. Exact if there are no ties and one sample has at most 8
/// values, or if there are ties among at most 60; otherwise normal, with a continuity correction.
double mann_whitney(Sample a, Sample b);

/// The p-value of Nadeau and Bengio's corrected t-test, for finite scores on random splits of one
/// table. The variance of a mean of n is not s^2 / n but s^2 (1 / n + overlap), where `overlap` is
/// the number of test rows divided by the number of other rows.
double corrected_t_test(Sample a, Sample b, bool paired, double overlap);

/// The two-sided p-value of a normal deviate at this distance from its mean.
double normal_p_value(double distance, double variance);

/// Vargha and Delaney's A12: the chance that a value of `a` is larger than one of `b`, a tie
/// counting half.
double a12(Sample a, Sample b);

/// Holm's adjusted p-values, in the order given. If these tests were picked from a larger `family`
/// after seeing the data, the rest count as having the p-value 1.
std::vector<double> holm(Sample p_values, std::size_t family = 0);

}  // namespace brood::statistics
