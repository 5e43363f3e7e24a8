#pragma once

#include "brood/sdk/defaults.hpp"
#include "brood/trainers/strategies/strategy.hpp"

namespace brood {

/// A strategy that samples pairs on opposite sides of its mean, and estimates a gradient from their
/// ranks.
struct MirroredStrategy : Strategy {
  float learning_rate = 0;
  float decay = 0.001F;

  void adapt(const Facts& facts) {
    Strategy::adapt(facts);
    population = is_on_rows(defaults_for(facts).regime) ? 32 : 16;
    // Only the decay lets the mean come close to an optimum.
    if (facts.is_vector()) decay = 0.2F;
  }

  TrainerProfile profile(const Facts& facts) const {
    return {.batch = batch,
            .floats = (static_cast<double>(population) / 2 + 12) *
                      static_cast<double>(round_up_to_line(facts.weights))};
  }

 protected:
  void begin_attempt() override {
    noise.resize(population / 2, mean.size());
    ranks.resize(population);
    differences_.resize(noise.rows());
    slope.resize(mean.size());
  }
  void draw_samples(const Session& session) override { draw_noise(session, noise); }

  static float side_of(std::size_t sample) { return sample % 2 == 0 ? 1 : -1; }
  float cooling() const { return 1 / (1 + decay * age()); }

  /// Fills `ranks`, and makes `slope` the mean over the samples of factor * rank * noise.
  void estimate_slope(const Evaluator& evaluator, float factor) {
    centre_ranks(ranks);
    const float share = factor / static_cast<float>(population);
    for (std::size_t pair = 0; pair < noise.rows(); ++pair)
      differences_[pair] = share * (ranks[2 * pair] - ranks[2 * pair + 1]);
    combine_rows(evaluator, noise, differences_, slope);
  }

  Matrix noise;              ///< A row for each pair of samples.
  std::vector<float> ranks;  ///< Centred, for each sample.
  Floats slope;

 private:
  std::vector<float> differences_;
};

}  // namespace brood
