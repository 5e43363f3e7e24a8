#pragma once

#include <span>
#include <vector>

#include "brood/records/record.hpp"
#include "brood/sdk/trainer.hpp"

namespace brood {

/// The best model so far, and the state of the search, at each mark of a run.
class LearningCurve {
 public:
  LearningCurve() { points_.reserve(1024); }

  void add(double evaluations, double cpu_seconds, double loss, Diagnostics diagnostics,
           std::span<const double> metrics = {});
  std::size_t size() const { return points_.size(); }
  /// At most 48 points, evenly spread over the marks, with the digits that they need.
  records::Curve thinned(const Facts& facts) const;
  void archive(Archive& archive) { archive(points_, metrics_); }

 private:
  struct Point {
    double evaluations, cpu_seconds, loss;
    Diagnostics diagnostics;
  };

  std::vector<Point> points_;
  std::vector<double> metrics_;  ///< A row for each point.
};

}  // namespace brood
