#include "brood/store/ranking.hpp"

#include <algorithm>
#include <cmath>

#include "brood/core/rounding.hpp"
#include "brood/statistics/summary.hpp"

namespace brood {
namespace {

using records::Part;

Measure headline_on(const records::Scores& scores, Part part) {
  for (const char* name : {scores.objective.c_str(), "accuracy", "r2", "return"})
    if (const records::Metric* metric = scores.find(name)) return {part, name, metric->direction};
  return {part};
}

template <class Read>
std::vector<double> sorted_column(std::span<const TrialScore> trials, Read read) {
  std::vector<double> values;
  values.reserve(trials.size());
  for (const TrialScore& trial : trials) values.push_back(std::invoke(read, trial));
  std::sort(values.begin(), values.end());
  return values;
}

}  // namespace

double Measure::of(const records::Record& record) const {
  const auto& scores = record.scores(part);
  const records::Metric* metric = scores ? scores->find(name) : nullptr;
  return metric == nullptr || std::isnan(metric->value) ? flip(worst_cost) : metric->value;
}

Measure headline_of(const records::Record& record) {
  for (const Part part : {Part::test, Part::validation, Part::train})
    if (const auto& scores = record.scores(part)) return headline_on(*scores, part);
  return {};
}

TrialScore score_of(const records::Record& record) {
  const records::Config& config = record.config;
  const auto iterations = static_cast<double>(record.iterations);
  const double generations = config.limit("generations");
  TrialScore score{
      .seed = record.seed,
      .failed = record.failed(),
      .used = {record.evaluations, iterations + 1, iterations, record.steps.value_or(0),
               record.seconds},
      .allowed = {config.limit("evaluations"), generations > 0 ? generations + 1 : 0,
                  config.limit("epochs"), config.limit("steps"), config.limit("seconds")}};
  if (score.failed) return score;
  score.solved_at = record.solved_at.value_or(worst_cost);
  score.train_loss = Measure{}.of(record);
  if (!record.validation) return score;
  const Measure validation = headline_on(*record.validation, Part::validation);
  score.validation_cost = validation.flip(validation.of(record));
  score.validation_loss = Measure{Part::validation}.of(record);
  return score;
}

double whole_budget(std::span<const TrialScore> trials) {
  const auto finished = [&](std::size_t unit) {
    return statistics::mean(sorted_column(
        trials, [&](const TrialScore& own) { return own.failed ? 0 : own.used[unit]; }));
  };
  double budget = worst_cost;
  for (std::size_t unit = 0; unit < TrialScore::Effort().size(); ++unit) {
    double limit = 0;
    for (const TrialScore& trial : trials) limit = std::max(limit, trial.allowed[unit]);
    if (limit > 0 && unit == 0) budget = limit;
    if (limit > 0 && finished(unit) > 0)
      budget = std::min(budget, finished(0) / finished(unit) * limit);
  }
  return budget < worst_cost ? budget : sorted_column(trials, &TrialScore::evaluations).back();
}

double spent_by(const TrialScore& trial, double budget) {
  if (trial.solved()) return trial.solved_at;
  return std::max(trial.evaluations(), trial.failed ? budget : 0);
}

double typical_cost(std::span<const double> costs) {
  const double mean = statistics::interquartile_mean(costs);
  return std::isnan(mean) ? worst_cost : mean;
}

Standing standing_of(std::span<const TrialScore> trials) {
  if (trials.empty()) return {};
  // Rounded, so that the mean of 0.8 and 0.9 ties with that of 0.85 and 0.85.
  const auto typical = [&](double TrialScore::*column) {
    const double cost = typical_cost(sorted_column(trials, column));
    return std::isnormal(cost) ? to_digits(cost, 14) : cost;
  };
  const auto share = [&](auto holds) {
    return static_cast<double>(std::ranges::count_if(trials, holds)) /
           static_cast<double>(trials.size());
  };
  const double solved = share(&TrialScore::solved);
  const double failed = share(&TrialScore::failed);
  const double budget = failed > 0 ? whole_budget(trials) : 0;
  const double spent = statistics::mean(
      sorted_column(trials, [&](const TrialScore& trial) { return spent_by(trial, budget); }));
  return {.validation_cost = typical(&TrialScore::validation_cost),
          .validation_loss = typical(&TrialScore::validation_loss),
          .mostly_failed = failed > 0.5,
          .expected_evaluations = solved > 0 ? spent / solved : worst_cost,
          .train_loss = typical(&TrialScore::train_loss),
          .failed_share = failed};
}

std::vector<double> ranks_of(std::span<const Standing> standings) {
  std::vector<Standing> order(standings.begin(), standings.end());
  std::ranges::sort(order, std::less());
  std::vector<double> places;
  places.reserve(order.size());
  for (const Standing& own : standings)
    places.push_back(
        static_cast<double>(std::ranges::lower_bound(order, own, std::less()) - order.begin()));
  return statistics::ranks(places);
}

}  // namespace brood
