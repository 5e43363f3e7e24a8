#include "brood/statistics/summary.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace brood::statistics {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

double squared_deviations(Sample values) {
  const double centre = mean(values);
  double sum = 0;
  for (const double value : values) sum += (value - centre) * (value - centre);
  return sum;
}

}  // namespace

std::vector<double> sorted(Sample values) {
  std::vector<double> copy(values.begin(), values.end());
  std::sort(copy.begin(), copy.end());
  return copy;
}

double mean(Sample values) {
  if (values.empty()) return not_a_number;
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double standard_deviation(Sample values) {
  if (values.size() < 2) return not_a_number;
  return std::sqrt(squared_deviations(values) / static_cast<double>(values.size() - 1));
}

double quantile(Sample values, double share) {
  if (values.empty()) return not_a_number;
  if (!std::is_sorted(values.begin(), values.end())) return quantile(sorted(values), share);
  const double position = share * static_cast<double>(values.size() - 1);
  const double below = values[static_cast<std::size_t>(std::floor(position))];
  const double above = values[static_cast<std::size_t>(std::ceil(position))];
  if (std::isinf(below)) return below;
  if (std::isinf(above)) return above;
  return below + (above - below) * (position - std::floor(position));
}

double median(Sample values) { return quantile(values, 0.5); }

double interquartile_mean(Sample values) {
  if (!std::is_sorted(values.begin(), values.end())) return interquartile_mean(sorted(values));
  const std::size_t cut = values.size() / 4;
  return mean(values.subspan(cut, values.size() - 2 * cut));
}

double interquartile_mean_error(Sample values) {
  std::vector<double> order = sorted(values);
  const std::size_t cut = order.size() / 4;
  if (order.size() < 2 || !std::isfinite(interquartile_mean(order)))
    return std::numeric_limits<double>::infinity();
  const double low = order[cut];
  const double high = order[order.size() - 1 - cut];
  for (double& value : order) value = std::clamp(value, low, high);
  const auto kept = static_cast<double>(order.size() - 2 * cut);
  return std::sqrt(squared_deviations(order) / (kept * (kept - 1)));
}

std::vector<double> ranks(Sample values) {
  const std::vector<double> order = sorted(values);
  std::vector<double> result;
  result.reserve(values.size());
  for (const double value : values) {
    const auto [first, last] = std::equal_range(order.begin(), order.end(), value);
    result.push_back(static_cast<double>((first - order.begin()) + (last - order.begin()) + 1) / 2);
  }
  return result;
}

double variance_explained(Sample values, const std::vector<std::vector<double>>& groups) {
  std::vector<double> covered;
  double within = 0;
  for (const auto& group : groups) {
    covered.insert(covered.end(), group.begin(), group.end());
    within += squared_deviations(group);
  }
  const double total = squared_deviations(values);
  return total > 0 ? std::max(0.0, squared_deviations(covered) - within) / total : 0;
}

}  // namespace brood::statistics
