#include "brood/run/learning_curve.hpp"

#include <algorithm>
#include <cmath>

#include "brood/core/rounding.hpp"

namespace brood {
namespace {

/// Five digits are enough for a curve, and keep records small.
double rounded(double value) {
  const auto single = static_cast<float>(value);
  return std::isnormal(single) ? to_digits(single, 5) : value;
}

}  // namespace

void LearningCurve::add(double evaluations, double cpu_seconds, double loss,
                        Diagnostics diagnostics, std::span<const double> metrics) {
  points_.push_back({evaluations, cpu_seconds, loss, diagnostics});
  metrics_.insert(metrics_.end(), metrics.begin(), metrics.end());
}

records::Curve LearningCurve::thinned(const Facts& facts) const {
  constexpr std::size_t most_points = 48;
  const std::size_t count = std::min(most_points, points_.size());
  const std::size_t width = facts.metrics.size();
  records::Curve curve;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t at = count == 1 ? 0 : i * (points_.size() - 1) / (count - 1);
    const Point& point = points_[at];
    curve.evaluations.push_back(point.evaluations);
    curve.cpu_seconds.push_back(rounded(point.cpu_seconds));
    // A fitness function may carry a large constant, so its values keep every digit.
    curve.loss.push_back(facts.rows > 0 ? rounded(point.loss) : point.loss);
    curve.diversity.push_back(rounded(point.diagnostics.diversity));
    curve.success.push_back(rounded(point.diagnostics.success));
    for (std::size_t k = 0; k < width; ++k)
      curve.metrics[facts.metrics[k].name].push_back(metrics_[at * width + k]);
  }
  return curve;
}

}  // namespace brood
