#include "brood/statistics/friedman.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "brood/statistics/distributions.hpp"
#include "brood/statistics/summary.hpp"

namespace brood::statistics {
namespace {

/// Ranks less their mean, block by block. They are multiples of a half, so their sums are exact.
using Blocks = std::vector<std::vector<double>>;

/// The sum of the squares of the candidates' rank sums.
double spread_of(const Blocks& blocks) {
  double spread = 0;
  for (std::size_t i = 0; i < blocks.front().size(); ++i) {
    double sum = 0;
    for (const auto& block : blocks) sum += block[i];
    spread += sum * sum;
  }
  return spread;
}

/// Goes through every order of every block but the first, like an odometer.
double exact_p_value(Blocks blocks, double observed) {
  for (auto& block : blocks) std::ranges::sort(block);
  double tables = 0;
  double as_far = 0;
  for (std::size_t turned = 0; turned < blocks.size();) {
    ++tables;
    as_far += spread_of(blocks) >= observed ? 1 : 0;
    turned = 1;
    while (turned < blocks.size() && !std::ranges::next_permutation(blocks[turned]).found) ++turned;
  }
  return as_far / tables;
}

/// Stops early once the p-value is plainly large, which keeps it valid (Besag and Clifford's rule).
double permutation_p_value(Blocks blocks, double observed) {
  constexpr int most_shuffles = 4999;
  constexpr int enough = 200;
  std::mt19937_64 engine;
  double as_far = 0;
  for (int shuffles = 1; shuffles <= most_shuffles; ++shuffles) {
    for (auto& block : blocks)
      for (std::size_t left = block.size(); left > 1; --left)
        std::swap(block[left - 1], block[(engine() >> 32) * left >> 32]);
    if (spread_of(blocks) >= observed && ++as_far == enough) return as_far / shuffles;
  }
  return (as_far + 1) / (most_shuffles + 1);
}

}  // namespace

Friedman friedman(const std::vector<std::vector<double>>& values) {
  Friedman test;
  if (values.empty()) return test;
  const std::size_t candidates = values.front().size();
  const auto k = static_cast<double>(candidates);
  test.mean_ranks.resize(candidates);
  Blocks blocks;  // Without those in which all tie, which say nothing.
  double total = 0;
  for (const auto& block : values) {
    std::vector<double> ranked = ranks(block);
    const double before = total;
    for (std::size_t i = 0; i < candidates; ++i) {
      test.mean_ranks[i] += ranked[i];
      ranked[i] -= (k + 1) / 2;
      total += ranked[i] * ranked[i];
    }
    if (total > before) blocks.push_back(std::move(ranked));
  }
  for (double& rank : test.mean_ranks) rank /= static_cast<double>(values.size());
  if (blocks.size() < 2) return test;

  const double spread = spread_of(blocks);
  test.statistic = (k - 1) * spread / total;
  if (candidates == 2)
    test.p_value = wins_of(values, 0, 1).p_value();
  else if (std::pow(std::tgamma(k + 1), blocks.size() - 1) <= 50'000)
    test.p_value = exact_p_value(blocks, spread);
  else if (blocks.size() * candidates <= 400)
    test.p_value = permutation_p_value(blocks, spread);
  else
    test.p_value = chi_squared_tail(test.statistic, k - 1);
  return test;
}

double Wins::p_value() const {
  return std::min(1.0, 2 * fair_coin_tail(static_cast<double>(std::min(wins, losses)),
                                          static_cast<double>(wins + losses)));
}

Wins wins_of(const std::vector<std::vector<double>>& values, std::size_t one, std::size_t other) {
  Wins count;
  for (const auto& block : values) {
    count.wins += block[one] < block[other] ? 1 : 0;
    count.losses += block[one] > block[other] ? 1 : 0;
  }
  return count;
}

}  // namespace brood::statistics
