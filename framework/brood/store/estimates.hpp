#pragma once

#include <vector>

#include "brood/statistics/intervals.hpp"
#include "brood/store/results_model.hpp"

// A configuration's typical results, with 95% intervals that allow for where its test rows came
// from.
namespace brood::store {

struct Estimate {
  double value = 0;
  statistics::Interval interval{};
};

/// What is reported of a problem: its headline metric or, with training rows alone, the loss.
Measure reported_measure(const ProblemResults& problem);
/// Its value in each trial.
std::vector<double> scores_of(const ProblemResults& problem, const Configuration& configuration);
/// Infinite where a trial did not solve the problem.
std::vector<double> solving_times(const Configuration& configuration);
/// Their interquartile mean.
double typical_score(const Measure& measure, std::vector<double> scores);

/// False with validation rows but no test rows: the best of many looks at them is too good, by an
/// amount that depends on the method. Then there are no intervals and no tests.
inline bool supports_claims(const ProblemResults& problem) {
  return problem.headline.part != Part::validation;
}

/// The variance of a score over tables of this many test rows, or 0 if there is no telling.
double sampling_variance(const Measure& measure, double score, double rows);

Estimate typical_estimate(const ProblemResults& problem, const Configuration& configuration);
Estimate median_estimate(const ProblemResults& problem, const Configuration& configuration);
Estimate median_solving_time(const Configuration& configuration);
Estimate expected_evaluations(const Configuration& configuration);

}  // namespace brood::store
