// Policy gradients with parameter-based exploration (Sehnke et al., 2010), in its usual modern
// form: mirrored samples mean +- s z with a deviation s for each gene, centred ranks u, and ClipUp
// for the mean (Toklu, Liskowski and Srivastava, 2020). With means over the samples,
//
//   g = mean(u s z)
//   v = momentum v + g / |g|, shortened to a length of max_speed
//   mean -= learning_rate v
//   s *= 1 - sigma_rate mean(u (z^2 - 1)), by at most 20%
//
// Noise of low rank cannot have a deviation for each gene, so with it s stays at sigma.

#include "brood/plugin.hpp"
#include "brood/trainers/strategies/mirrored_strategy.hpp"

namespace {

using namespace brood;

struct Pgpe : MirroredStrategy {
  static constexpr bool yields_name = true;

  float momentum = 0.9F;
  float max_speed = 2;
  float sigma_rate = 0.1F;

  void adapt(const Facts& facts) {
    MirroredStrategy::adapt(facts);
    const double genes = std::max<std::size_t>(facts.weights, 1);
    const double on_vector = std::min(0.4, 1.3 / std::sqrt(genes));
    sigma = DefaultStep{.rows = {0.05, 0.5}, .episodes = {0.5, 4}, .vector = on_vector}(facts);
    const float per_gene =
        DefaultStep{.rows = {0.01, 0.1}, .episodes = {0.1, 0.5}, .vector = 0.1}(facts);
    learning_rate = two_digits(std::min(per_gene * std::sqrt(genes), step_sizes.max / 10));
    const Defaults defaults = defaults_for(facts);
    if (defaults.regime == Regime::generalising)
      sigma = DefaultStep{.rows = {0.01, 100}}(facts),
      learning_rate = two_digits(0.04 * defaults.scale);
    else
      rank = 0;  // an exact fit gains more from the deviations
  }

  void declare(Parameters& parameters) {
    MirroredStrategy::declare(parameters);
    parameters.add("learning_rate", learning_rate, step_sizes,
                   "the length that each generation adds to the mean's velocity");
    parameters.add("decay", decay, {0, 1},
                   "the learning rate is divided by 1 + decay * generation");
    parameters.add("momentum", momentum, {0, 1}, "the share of the velocity that is kept");
    parameters.add("max_speed", max_speed, {0.01, 1000, true},
                   "the longest step of the mean, in learning rates");
    parameters.add("sigma_rate", sigma_rate, {0, 10},
                   "the learning rate of the standard deviations, with rank=full");
  }

  void prepare(const Facts& facts) { MirroredStrategy::prepare(facts, "pgpe"); }

  void begin_attempt() override {
    MirroredStrategy::begin_attempt();
    scales.assign(mean.size(), 1);
    velocity.assign(mean.size(), 0);
  }

  float spread() const override { return sigma; }
  void place(const Session& session, std::size_t sample, Genes point) const override {
    if (rank > 0) return MirroredStrategy::place(session, sample, point);
    add_scaled_noise(point, mean, side_of(sample) * sigma, scales, noise[sample / 2]);
  }

  void learn(const Evaluator& evaluator) override {
    estimate_slope(evaluator, 1);
    for (std::size_t i = 0; i < slope.size(); ++i) slope[i] *= scales[i];
    const float steepness = std::sqrt(dot(slope, slope));
    weighted_sum(velocity, {{momentum, velocity}, {steepness > 0 ? 1 / steepness : 0, slope}});
    const float speed = std::sqrt(dot(velocity, velocity));
    if (speed > max_speed) weighted_sum(velocity, {{max_speed / speed, velocity}});
    weighted_sum(mean, {{1, mean}, {-learning_rate * cooling(), velocity}});
    if (rank == 0) adapt_scales(evaluator);
  }

  void archive(Archive& archive) {
    Strategy::archive(archive);
    archive(scales, velocity);
  }

 private:
  /// The ranks sum to 0, so the 1 in z^2 - 1 cancels.
  void adapt_scales(const Evaluator& evaluator) {
    const float rate = sigma_rate / static_cast<float>(population);
    for_each_slice(evaluator, scales.size(), 1024, population, [&](Slice slice) {
      const Genes changes = slice.of(Genes(slope));
      std::ranges::fill(changes, 0);
      for (std::size_t pair = 0; pair < noise.rows(); ++pair)
        add_squares(changes, rate * (ranks[2 * pair] + ranks[2 * pair + 1]), slice.of(noise[pair]));
      for (std::size_t i = 0; i < slice.size; ++i)
        scales[slice.begin + i] *= 1 - std::min(std::max(changes[i], -0.2F), 0.2F);
    });
    limit_scales(scales);
  }

  Floats scales;  ///< Each gene's standard deviation, over sigma.
  Floats velocity;
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Pgpe>("pgpe", "PGPE: mirrored samples, a deviation for each weight, and ClipUp");
}
