#include "brood/statistics/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "brood/statistics/distributions.hpp"

namespace brood::statistics {
namespace {

/// The two-sided p-value of `observed`, where ways[s] outcomes have the statistic s.
double exact_p_value(const std::vector<double>& ways, double observed) {
  const auto at = ways.begin() + std::lround(observed);
  const double lower = std::accumulate(ways.begin(), at + 1, 0.0);
  const double upper = std::accumulate(at, ways.end(), 0.0);
  return std::min(1.0, 2 * std::min(lower, upper) / (lower + upper - *at));
}

double sum_of_squares(Sample values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

/// Sharing ranks lowers their sum of squares below that of 1, ..., n.
bool has_ties(Sample ranked) {
  const auto n = static_cast<double>(ranked.size());
  return sum_of_squares(ranked) < n * (n + 1) * (2 * n + 1) / 6;
}

/// For each sum, the subsets of the ranks that have it. Ranks are doubled to make them whole.
std::vector<double> signed_rank_ways(Sample ranked) {
  std::vector<double> ways(ranked.size() * (ranked.size() + 1) + 1);
  ways[0] = 1;
  std::size_t highest = 0;
  for (const double rank : sorted(ranked)) {
    const auto step = static_cast<std::size_t>(2 * rank);
    highest += step;
    for (std::size_t sum = highest; sum >= step; --sum) ways[sum] += ways[sum - step];
  }
  return ways;
}

/// For each U, the orders that have it: the coefficients of a Gaussian binomial.
std::vector<double> rank_sum_ways(std::size_t smaller, std::size_t larger) {
  std::vector<double> ways(smaller * larger + 1);
  ways[0] = 1;
  for (std::size_t i = 1; i <= smaller; ++i) {
    for (std::size_t u = ways.size() - 1; u >= larger + i; --u) ways[u] -= ways[u - larger - i];
    for (std::size_t u = i; u < ways.size(); ++u) ways[u] += ways[u - i];
  }
  // The upper half comes from differences of large numbers, so take it from the symmetry.
  std::copy_n(ways.begin(), ways.size() / 2, ways.rbegin());
  return ways;
}

/// For each sum, the subsets of `count` of the ranks that have it. Ranks are doubled.
std::vector<double> tied_rank_sum_ways(Sample ranked, std::size_t count) {
  const std::size_t sums = 2 * count * ranked.size() + 1;
  std::vector<std::vector<double>> ways(count + 1, std::vector<double>(sums));
  ways[0][0] = 1;
  for (const double rank : ranked) {
    const auto step = static_cast<std::size_t>(2 * rank);
    for (std::size_t taken = count; taken > 0; --taken)
      for (std::size_t sum = step; sum < sums; ++sum)
        ways[taken][sum] += ways[taken - 1][sum - step];
  }
  return ways[count];
}

std::vector<double> joint_ranks(Sample a, Sample b) {
  std::vector<double> both(a.begin(), a.end());
  both.insert(both.end(), b.begin(), b.end());
  return ranks(both);
}

/// The pairs in which one of the first `count` values is larger than one of the rest.
double u_statistic(Sample ranked, std::size_t count) {
  const auto n = static_cast<double>(count);
  const Sample first = ranked.first(count);
  return std::accumulate(first.begin(), first.end(), 0.0) - n * (n + 1) / 2;
}

struct SignedRanks {
  std::vector<double> ranked;  ///< Of the sizes of the differences that are not zero.
  double positive = 0;         ///< Their sum where a is larger.
};

SignedRanks signed_ranks(Sample a, Sample b, const Precision& precision) {
  std::vector<double> sizes;
  std::vector<double> tolerances;
  std::vector<bool> larger;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double tolerance = precision.at(std::max(std::abs(a[i]), std::abs(b[i])));
    if (a[i] == b[i] || std::abs(a[i] - b[i]) <= tolerance) continue;
    sizes.push_back(std::abs(a[i] - b[i]));
    tolerances.push_back(tolerance);
    larger.push_back(a[i] > b[i]);
  }
  SignedRanks result{ranks(merge_ties(sizes, tolerances))};
  for (std::size_t i = 0; i < larger.size(); ++i)
    if (larger[i]) result.positive += result.ranked[i];
  return result;
}

double corrected_variance(Sample values, double overlap) {
  return std::pow(standard_deviation(values), 2) *
         (1 / static_cast<double>(values.size()) + overlap);
}

}  // namespace

double normal_p_value(double distance, double variance) {
  if (variance <= 0) return distance > 0 ? 0 : 1;
  return std::min(1.0, std::erfc(distance / std::sqrt(2 * variance)));
}

double signed_rank_sum(Sample a, Sample b, const Precision& precision) {
  const auto [ranked, positive] = signed_ranks(a, b, precision);
  return 2 * positive - std::accumulate(ranked.begin(), ranked.end(), 0.0);
}

double wilcoxon(Sample a, Sample b, const Precision& precision) {
  const auto [ranked, sum] = signed_ranks(a, b, precision);
  if (ranked.size() <= (has_ties(ranked) ? 200 : 50))
    return exact_p_value(signed_rank_ways(ranked), 2 * sum);
  const auto n = static_cast<double>(ranked.size());
  return normal_p_value(std::abs(sum - n * (n + 1) / 4), sum_of_squares(ranked) / 4);
}

double mann_whitney(Sample a, Sample b) {
  if (a.empty() || b.empty()) return 1;
  const std::vector<double> ranked = joint_ranks(a, b);
  const double u = u_statistic(ranked, a.size());
  const std::size_t smaller = std::min(a.size(), b.size());
  if (smaller <= 8 && !has_ties(ranked))
    return exact_p_value(rank_sum_ways(smaller, ranked.size() - smaller), u);
  if (ranked.size() <= 60 && has_ties(ranked))
    return exact_p_value(tied_rank_sum_ways(ranked, a.size()),
                         2 * u + static_cast<double>(a.size() * (a.size() + 1)));

  const auto pairs = static_cast<double>(a.size() * b.size());
  const auto n = static_cast<double>(ranked.size());
  const double spread = sum_of_squares(ranked) - n * (n + 1) * (n + 1) / 4;
  return normal_p_value(std::abs(u - pairs / 2) - 0.5, pairs * spread / (n * (n - 1)));
}

double corrected_t_test(Sample a, Sample b, bool paired, double overlap) {
  const double difference = mean(a) - mean(b);
  const std::size_t runs = std::min(a.size(), b.size());
  if (runs < 2 || difference == 0) return 1;
  std::vector<double> differences(runs);
  std::ranges::transform(a, b, differences.begin(), std::minus());
  const double variance = paired ? corrected_variance(differences, overlap)
                                 : corrected_variance(a, overlap) + corrected_variance(b, overlap);
  return variance > 0
             ? student_tails(difference / std::sqrt(variance), static_cast<double>(runs - 1))
             : 0;
}

double a12(Sample a, Sample b) {
  return u_statistic(joint_ranks(a, b), a.size()) / static_cast<double>(a.size() * b.size());
}

std::vector<double> holm(Sample p_values, std::size_t family) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](std::size_t i, std::size_t j) { return p_values[i] < p_values[j]; });
  std::vector<double> adjusted(order.size());
  double highest = 0;
  auto left = static_cast<double>(std::max(family, order.size()));
  for (const std::size_t i : order) {
    highest = std::max(highest, std::min(1.0, left-- * p_values[i]));
    adjusted[i] = highest;
  }
  return adjusted;
}

}  // namespace brood::statistics
