#pragma once

#include <limits>

#include "brood/problems/task.hpp"

namespace brood {

/// The mean of episodes' losses. One that is infinitely bad outweighs one that is infinitely good.
class MeanLoss {
 public:
  void add(double loss) {
    ++episodes_;
    if (loss == infinity)
      ++infinite_;
    else
      total_ += loss;
  }
  std::size_t infinite() const { return infinite_; }
  /// Without the episodes whose loss is infinitely bad.
  double of_others() const {
    if (episodes_ == 1 && infinite_ == 0) return total_;
    return infinite_ == episodes_ ? infinity : total_ / static_cast<double>(episodes_ - infinite_);
  }
  double value() const { return infinite_ > 0 && !std::isnan(total_) ? infinity : of_others(); }

 private:
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  double total_ = 0;
  std::size_t episodes_ = 0;
  std::size_t infinite_ = 0;
};

/// The task of a problem that brings its own fitness function. One call of it is an episode.
class FunctionTask : public Task {
 public:
  FunctionTask(Layout layout, Facts facts, std::uint64_t seed);

  /// Without noise, every episode is the same and there is nothing to hold out.
  bool has(Split split) const override { return split == Split::train || facts_.noisy; }
  Score score_sample(ConstGenes genes, Split split, std::size_t episodes) const override;
  void draw_batch(std::size_t size, std::uint64_t number) override;
  void losses(std::span<LossRequest> requests) const override;

 protected:
  /// Which episodes to play: `count` streams of one purpose and number.
  struct Episodes {
    Purpose purpose;
    std::uint64_t number;
    std::size_t count;
  };

  /// Makes these the genes of this thread's next calls of play().
  virtual void load(ConstGenes /*genes*/) const {}
  virtual double play(ConstGenes genes, Random& random, std::span<double> metrics) const = 0;

  Episodes training_episodes(std::size_t count, std::uint64_t number) const {
    return {Purpose::batch, facts_.noisy ? number : 0, count};
  }
  Random random_of(const Episodes& episodes, std::size_t i) const {
    return {seed_, episodes.purpose, episodes.number, i};
  }
  /// Room for one episode's metrics, all NaN. It belongs to the thread.
  std::span<double> blank_metrics() const;

  Facts facts_;
  std::uint64_t seed_;
  Episodes batch_;
};

}  // namespace brood
