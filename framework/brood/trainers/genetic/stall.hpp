#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <span>

#include "brood/core/vectors.hpp"

namespace brood {

/// Tells when a population has stopped improving. Its life is cut into periods, each as long as
/// `patience` generations or half of its age, whichever is more. It has stalled when the median of
/// a period's best losses is no better than that of the period before. Losses are only compared, so
/// neither their scale nor a constant in them matters, and a lucky batch counts for little.
class StallWatch {
 public:
  /// A patience of 0 never runs out.
  explicit StallWatch(double patience) : patience_(patience), period_(patience) {}

  /// `generations` is the children born since the last call, in populations.
  void note(double best_loss, double generations) {
    if (patience_ == 0) return;
    age_ += generations;
    const double progress = (age_ - period_start_) / period_;
    if (count_ < sample_.size() && progress * sample_.size() >= count_)
      sample_[count_++] = best_loss;
    if (progress < 1) return;
    const std::span losses = std::span(sample_).first(count_);
    std::ranges::nth_element(losses, losses.begin() + count_ / 2, better);
    stalled_ = period_start_ > 0 && !better(losses[count_ / 2], last_median_);
    last_median_ = losses[count_ / 2];
    period_start_ = age_;
    period_ = std::max(patience_, age_ / 2);
    count_ = 0;
  }
  bool stalled() const { return stalled_; }
  /// Each stall makes the patience a tenth longer, so a slow problem is given its time in the end.
  void restart() { *this = StallWatch(1.1 * patience_); }

 private:
  double patience_;
  double period_;
  double age_ = 0;
  double period_start_ = 0;
  double last_median_ = std::numeric_limits<double>::quiet_NaN();
  std::array<double, 64> sample_{};  ///< Of this period's best losses, evenly spread.
  std::size_t count_ = 0;
  bool stalled_ = false;
};

}  // namespace brood
