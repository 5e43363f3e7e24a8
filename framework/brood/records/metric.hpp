#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace brood::records {

/// Which values of a metric are better. `none` is for a figure that is only observed.
enum class Direction { lower, higher, none };

struct Metric {
  std::string name;
  double value = 0;  ///< May be infinite, or NaN where it could not be measured.
  Direction direction = Direction::none;
};

/// How a model does on the training, validation or test data.
struct Scores {
  /// `loss`, then whichever apply of `accuracy`, `r2`, `return`, the objective and the user's own.
  std::vector<Metric> metrics{};
  /// The name of the metric that training optimised, or empty if that was the loss.
  std::string objective{};
  /// The accuracy of always answering the commonest class of the training rows.
  std::optional<double> guessing{};

  const Metric* find(std::string_view name) const {
    for (const Metric& metric : metrics)
      if (metric.name == name) return &metric;
    return nullptr;
  }
};

}  // namespace brood::records
