#include "brood/statistics/intervals.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <tuple>

#include "brood/statistics/distributions.hpp"

namespace brood::statistics {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Calls `ends` with random weights that add up to 1, and takes the 2.5% quantile of the lower ends
/// that it gives and the 97.5% quantile of the upper ones.
template <class Ends>
Interval bayesian_bootstrap(std::size_t count, const Ends& ends) {
  constexpr std::size_t draws = 1000;
  // The standard fixes this engine's numbers, unlike those of its distributions.
  std::mt19937_64 engine;
  std::vector<double> weights(count);
  std::vector<double> lows;
  std::vector<double> highs;
  for (std::size_t draw = 0; draw < draws; ++draw) {
    double total = 0;
    for (double& weight : weights)
      total += weight = -std::log((static_cast<double>(engine() >> 12) + 0.5) * 0x1p-52);
    for (double& weight : weights) weight /= total;
    const Interval own = ends(weights);
    lows.push_back(std::isnan(own.low) ? -infinity : own.low);
    highs.push_back(std::isnan(own.high) ? infinity : own.high);
  }
  return {quantile(lows, 0.025), quantile(highs, 0.975)};
}

}  // namespace

Interval interquartile_mean_interval(Sample values) {
  const std::size_t size = values.size();
  if (size < 5) return {};
  const std::vector<double> order = sorted(values);
  if (order.front() == order.back()) return {order.front(), order.back()};
  Interval interval = bayesian_bootstrap(size + 1, [&](Sample weights) {
    Interval ends{0, 0};
    double below = 0;
    for (std::size_t i = 0; i <= size; below += weights[i++]) {
      const double share = 2 * (std::min(below + weights[i], 0.75) - std::max(below, 0.25));
      if (share <= 0) continue;
      ends.low += share * order[i == 0 ? 0 : i - 1];
      ends.high += share * order[std::min(i, size - 1)];
    }
    return ends;
  });
  const double centre = interquartile_mean(order);
  if (!std::isfinite(centre)) return interval;
  // So few values say little about the tails, and the bootstrap never leaves their range.
  const std::size_t freedom = size - 2 * (size / 4) - 1;
  const double reach =
      size >= 8 ? 0
                : student_critical(static_cast<double>(freedom)) * interquartile_mean_error(order);
  return {std::min(interval.low, centre - reach), std::max(interval.high, centre + reach)};
}

Interval median_interval(Sample values) {
  if (values.size() < 6) return {};
  const std::vector<double> order = sorted(values);
  std::size_t outside = 0;
  while (fair_coin_tail(static_cast<double>(outside + 1), static_cast<double>(order.size())) <=
         0.025)
    ++outside;
  return {order[outside], order[order.size() - 1 - outside]};
}

Interval success_interval(double successes, double runs) {
  return {successes <= 0 ? 0 : beta_quantile(successes, runs - successes + 1, 0.025),
          successes >= runs ? 1 : beta_quantile(successes + 1, runs - successes, 0.975)};
}

Interval cost_per_success_interval(std::vector<Attempt> attempts, double budget) {
  std::ranges::sort(attempts, {},
                    [](const Attempt& own) { return std::tie(own.cost, own.solved); });
  return bayesian_bootstrap(attempts.size() + 1, [&](Sample weights) {
    double cost = 0;
    double solved = 0;
    for (std::size_t i = 0; i < attempts.size(); ++i) {
      cost += weights[i] * attempts[i].cost;
      solved += attempts[i].solved ? weights[i] : 0;
    }
    return Interval{cost / (solved + weights.back()),
                    solved > 0 ? (cost + weights.back() * budget) / solved : infinity};
  });
}

}  // namespace brood::statistics
