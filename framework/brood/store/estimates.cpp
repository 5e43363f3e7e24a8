#include "brood/store/estimates.hpp"

#include <algorithm>
#include <cmath>

namespace brood::store {
namespace {

using statistics::Interval;

bool is_share(const Measure& measure) {
  return measure.name == "accuracy" || measure.name == "balanced_accuracy" || measure.name == "f1";
}

/// Where the score on all of the problem's test rows may lie, by the luck of those rows alone.
Interval row_interval(const Measure& measure, double score, double rows) {
  if (rows > 0 && is_share(measure)) return statistics::success_interval(score * rows, rows);
  const double reach = 1.96 * std::sqrt(sampling_variance(measure, score, rows));
  return {score - reach, score + reach};
}

/// Turns an interval over seeds into one for new data. More seeds average out the luck of the
/// training, but not that of the table.
Estimate for_new_data(const ProblemResults& problem, statistics::Sample scores, double value,
                      Interval interval) {
  if (!supports_claims(problem) || std::isnan(interval.low)) return {value};
  if (!std::isfinite(value)) return {value, interval};
  const Measure measure = reported_measure(problem);
  const TestRows& test = problem.test_rows;
  const Interval rows = row_interval(measure, value, test.rows);
  // Nadeau and Bengio's correction. Scores that hardly vary still have the luck of the rows.
  const double factor = std::sqrt(1 + static_cast<double>(scores.size()) * test.overlap);
  const auto reach = [&](double by_seeds, double by_rows) {
    return test.source == TestRows::Source::fixed ? std::hypot(by_seeds, by_rows)
                                                  : std::max(factor * by_seeds, by_rows);
  };
  if (test.source != TestRows::Source::fresh)
    interval = {value - reach(value - interval.low, value - rows.low),
                value + reach(interval.high - value, rows.high - value)};

  if (is_share(measure) || measure.name == "r2") interval.high = std::min(interval.high, 1.0);
  if (is_share(measure) || (!measure.higher_is_better() && std::ranges::min(scores) >= 0))
    interval.low = std::max(interval.low, 0.0);
  return {value, interval};
}

}  // namespace

Measure reported_measure(const ProblemResults& problem) {
  return problem.headline.part == Part::train ? Measure{} : problem.headline;
}

std::vector<double> scores_of(const ProblemResults& problem, const Configuration& configuration) {
  if (problem.headline.part != Part::train) return column(configuration, &Trial::headline);
  return column(configuration, [](const Trial& trial) { return trial.score.train_loss; });
}

std::vector<double> solving_times(const Configuration& configuration) {
  return column(configuration, [](const Trial& trial) { return trial.score.solved_at; });
}

double typical_score(const Measure& measure, std::vector<double> scores) {
  for (double& score : scores) score = measure.flip(score);
  return measure.flip(typical_cost(scores));
}

double sampling_variance(const Measure& measure, double score, double rows) {
  if (rows == 0) return 0;
  if (is_share(measure)) return score * (1 - score) / rows;
  // These two are bounds for errors whose tails are no heavier than normal and exponential ones.
  if (measure.name == "r2") return 4 * (1 - score) * (1 - score) / rows;
  return measure.name == "absolute_error" ? score * score / rows : 0;
}

Estimate typical_estimate(const ProblemResults& problem, const Configuration& configuration) {
  const std::vector<double> scores = scores_of(problem, configuration);
  return for_new_data(problem, scores, typical_score(reported_measure(problem), scores),
                      statistics::interquartile_mean_interval(scores));
}

Estimate median_estimate(const ProblemResults& problem, const Configuration& configuration) {
  const std::vector<double> scores = scores_of(problem, configuration);
  return for_new_data(problem, scores, statistics::median(scores),
                      statistics::median_interval(scores));
}

Estimate median_solving_time(const Configuration& configuration) {
  const std::vector<double> times = solving_times(configuration);
  return {statistics::median(times), statistics::median_interval(times)};
}

Estimate expected_evaluations(const Configuration& configuration) {
  const double value = configuration.standing.expected_evaluations;
  if (value == worst_cost) return {value};
  const double budget = whole_budget(column(configuration, &Trial::score));
  const auto attempt = [&](const Trial& trial) {
    return statistics::Attempt{spent_by(trial.score, budget), trial.score.solved()};
  };
  return {value, statistics::cost_per_success_interval(column(configuration, attempt), budget)};
}

}  // namespace brood::store
