#include "brood/statistics/precision.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace brood::statistics {

double Precision::at(double size) const {
  if (!std::isfinite(size)) return 0;
  size = std::abs(size);
  return std::max({floor, 2 * std::numeric_limits<float>::epsilon() * std::min(size, span),
                   4 * std::numeric_limits<double>::epsilon() * size});
}

std::vector<double> merge_ties(Sample values, const Precision& precision) {
  std::vector<double> tolerances(values.size());
  std::ranges::transform(values, tolerances.begin(), [&](double own) { return precision.at(own); });
  return merge_ties(values, tolerances);
}

std::vector<double> merge_ties(Sample values, Sample tolerances) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return values[i]; });
  std::vector<double> merged(values.begin(), values.end());
  for (std::size_t place = 1; place < order.size(); ++place) {
    const std::size_t below = order[place - 1];
    const std::size_t own = order[place];
    if (values[own] - values[below] <= std::max(tolerances[own], tolerances[below]))
      merged[own] = merged[below];
  }
  return merged;
}

}  // namespace brood::statistics
