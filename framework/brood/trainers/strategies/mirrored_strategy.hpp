#pragma once

#include "brood/trainers/strategies/strategy.hpp"

namespace brood {

/// A strategy that samples pairs on opposite sides of its mean, and estimates a gradient from their
/// ranks. The noise z has a variance of 1 in each gene: it is normal, or in each layer the scaled
/// sum of `rank` products of two vectors of signs.
class MirroredStrategy : public Strategy {
 public:
  float learning_rate = 0;
  float decay = 0.001F;
  std::size_t rank = 0;  ///< 0 for normal noise.

  void adapt(const Facts& facts);
  void declare(Parameters& parameters);
  /// Throws InputError for an odd population.
  void prepare(const Facts& facts, const std::string& name);
  TrainerProfile profile(const Facts& facts) const;

 protected:
  void begin_attempt() override;
  /// The factor on z in this generation.
  virtual float spread() const = 0;
  /// Writes mean +- spread() z.
  void place(const Session& session, std::size_t sample, Genes point) const override;

  static float side_of(std::size_t sample) { return sample % 2 == 0 ? 1 : -1; }
  float cooling() const { return 1 / (1 + decay * age()); }
  /// Fills `ranks`, and makes `slope` the mean over the samples of factor * rank * z.
  void estimate_slope(const Evaluator& evaluator, float factor);

  Matrix noise;              ///< A row for each pair of samples, unless `rank` is set.
  std::vector<float> ranks;  ///< Centred, for each sample.
  Floats slope;

 private:
  void draw_samples(const Session& session) final;
  const LowRankChildren* low_rank_samples() const final { return rank > 0 ? &samples_ : nullptr; }

  std::size_t family_ = 2;
  LowRankChildren samples_;
  std::vector<float> weights_;
};

}  // namespace brood
