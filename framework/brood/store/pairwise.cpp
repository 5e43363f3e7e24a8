#include "brood/store/pairwise.hpp"

#include <algorithm>
#include <cmath>

#include "brood/statistics/comparison.hpp"
#include "brood/store/estimates.hpp"

namespace brood::store {
namespace {

using statistics::Sample;

/// The values of two configurations in one array.
struct Samples {
  std::vector<double> both;
  std::size_t first_size = 0;
  bool paired = false;

  Sample a() const { return Sample(both).first(first_size); }
  Sample b() const { return Sample(both).subspan(first_size); }
};

/// Pairs the runs by seed, if more than half of the smaller sample's seeds are shared.
Samples samples_of(const Configuration& a, std::vector<double> first, const Configuration& b,
                   std::vector<double> second) {
  std::vector<double> first_paired;
  std::vector<double> second_paired;
  for (std::size_t i = 0, j = 0; i < first.size() && j < second.size();) {
    const auto order = a.trials[i].score.seed <=> b.trials[j].score.seed;
    if (std::is_eq(order)) {
      first_paired.push_back(first[i]);
      second_paired.push_back(second[j]);
    }
    i += std::is_lteq(order) ? 1 : 0;
    j += std::is_gteq(order) ? 1 : 0;
  }
  const bool paired = 2 * first_paired.size() > std::min(first.size(), second.size());
  if (paired) std::tie(first, second) = std::tie(first_paired, second_paired);
  const std::size_t first_size = first.size();
  first.insert(first.end(), second.begin(), second.end());
  return {std::move(first), first_size, paired};
}

double least_p_value(const Samples& samples) {
  if (samples.paired) return std::ldexp(2.0, -static_cast<int>(samples.first_size));
  double least = 2;
  for (std::size_t i = 1; i <= samples.first_size; ++i)
    least *= static_cast<double>(i) / static_cast<double>(samples.b().size() + i);
  return least;
}

/// A failed run, or one more than three interquartile ranges outside the quartiles.
bool has_outlier(Sample values) {
  const double low = statistics::quantile(values, 0.25);
  const double high = statistics::quantile(values, 0.75);
  const double reach = 3 * (high - low);
  return std::ranges::any_of(values, [&](double value) {
    return !std::isfinite(value) || (reach > 0 && (value < low - reach || value > high + reach));
  });
}

void allow_for_overlap(Samples samples, double overlap, PairTest& result) {
  const bool on_ranks = has_outlier(samples.a()) || has_outlier(samples.b());
  if (on_ranks) samples.both = statistics::ranks(samples.both);
  result.test = on_ranks ? "corrected-t-ranks" : "corrected-t";
  result.p_value = std::max(result.p_value, statistics::corrected_t_test(samples.a(), samples.b(),
                                                                         samples.paired, overlap));
}

/// Records hold no score for each row, so the two are taken to err on different rows, which is the
/// cautious case.
void allow_for_shared_rows(const Samples& samples, const ProblemResults& problem,
                           PairTest& result) {
  const double a = statistics::interquartile_mean(samples.a());
  const double b = statistics::interquartile_mean(samples.b());
  if (!std::isfinite(a - b)) return;
  const double rows = sampling_variance(problem.headline, a, problem.test_rows.rows) +
                      sampling_variance(problem.headline, b, problem.test_rows.rows);
  if (rows == 0) return;
  const double seeds = std::hypot(statistics::interquartile_mean_error(samples.a()),
                                  statistics::interquartile_mean_error(samples.b()));
  result.test = "corrected-z";
  result.p_value =
      std::max(result.p_value, statistics::normal_p_value(std::abs(a - b), rows + seeds * seeds));
}

}  // namespace

PairTest test_pair(const ProblemResults& problem, const Configuration& a, const Configuration& b,
                   bool by_speed) {
  const auto values = [&](const Configuration& own) {
    return by_speed ? solving_times(own) : scores_of(problem, own);
  };
  const Measure measure = reported_measure(problem);
  const auto precision =
      by_speed ? statistics::Precision{.span = 0} : problem.precision_of(measure);
  Samples samples = samples_of(a, values(a), b, values(b));
  samples.both = statistics::merge_ties(samples.both, precision);
  const Sample first = samples.a();
  const Sample second = samples.b();

  PairTest result{.test = samples.paired ? "wilcoxon" : "mann-whitney",
                  .by_speed = by_speed,
                  .paired = samples.paired,
                  .runs = std::min(first.size(), second.size()),
                  .p_value = samples.paired ? statistics::wilcoxon(first, second, precision)
                                            : statistics::mann_whitney(first, second),
                  .least_p_value = least_p_value(samples),
                  .a12 = statistics::a12(first, second)};
  const bool higher = !by_speed && measure.higher_is_better();
  const bool a_is_larger =
      samples.paired ? statistics::signed_rank_sum(first, second, precision) > 0 : result.a12 > 0.5;
  result.a_is_better = higher ? result.a12 : 1 - result.a12;
  result.favours_a = a_is_larger == higher;
  result.tie = samples.paired ? std::ranges::equal(first, second)
                              : std::ranges::min(samples.both) == std::ranges::max(samples.both);
  // Runs that failed, or scored infinitely badly, may yet differ.
  result.tie = result.tie && measure.flip(statistics::median(first)) != worst_cost;

  if (problem.test_rows.source == TestRows::Source::resampled)
    allow_for_overlap(samples, problem.test_rows.overlap, result);
  if (problem.test_rows.source == TestRows::Source::fixed)
    allow_for_shared_rows(samples, problem, result);
  return result;
}

std::size_t pairs_needed(std::size_t family) {
  // The least p-value of n pairs is 2 / 2^n, which Holm's correction multiplies by the family.
  int needed = 1;
  while (static_cast<double>(family) * std::ldexp(2.0, -needed) >= significance) ++needed;
  return needed;
}

}  // namespace brood::store
