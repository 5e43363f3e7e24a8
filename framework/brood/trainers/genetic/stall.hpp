#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace brood {

/// Tells when a population has stopped improving: its best loss has not fallen by 1% for `patience`
/// generations, nor in the later half of its life. Each stall makes the patience a tenth longer, so
/// a slow problem is given its time in the end.
class StallWatch {
 public:
  /// A patience of 0 never runs out.
  explicit StallWatch(double patience) : patience_(patience) {}

  /// `generations` is the children born since the last call, in populations.
  void note(double best_loss, double generations) {
    age_ += generations;
    if (!(best_loss + 0.01 * std::abs(best_loss) < record_)) return;
    record_ = best_loss;
    record_age_ = age_;
  }
  bool stalled() const {
    return patience_ > 0 && age_ - record_age_ >= std::max(patience_, record_age_);
  }
  void restart() { *this = StallWatch(1.1 * patience_); }

 private:
  double patience_;
  double age_ = 0;
  double record_ = std::numeric_limits<double>::infinity();
  double record_age_ = 0;
};

}  // namespace brood
