#include "brood/sdk/probing.hpp"

namespace brood {
namespace {

float rank_gap(const Generation& generation, const Offspring& offspring, std::size_t group) {
  const auto count = static_cast<std::int64_t>(offspring.size());
  std::int64_t total = 0;
  for (std::int64_t rank = 0; rank < count; ++rank)
    total +=
        (2 * std::int64_t{ProbedSize::is_wide(generation, offspring.ranking[rank], group)} - 1) *
        (2 * rank - count + 1);
  return 2 * static_cast<float>(total) / static_cast<float>(count * count);
}

/// An only child has no sibling to be compared with, so the one-fifth success rule stands in, where
/// its parent's loss is comparable.
float lone_error(const Generation& generation, const Offspring& offspring) {
  const Facts& facts = generation.evaluator.facts();
  if (facts.noisy || generation.evaluator.batch_size() < facts.rows) return 0;
  return better(offspring.exact_parent_losses[0], offspring.exact_loss(0)) ? -0.2F : 0.8F;
}

}  // namespace

void ProbedSize::adapt(const Facts& facts) {
  const Defaults defaults = defaults_for(facts);
  sigma = defaults.neuron_noise;
  cost = defaults.rank_gap;
  if (facts.is_vector()) {
    adaptation = two_digits(std::clamp(1.5 / std::sqrt(facts.weights), 0.1, 0.6));
    // On a rugged function wide noise is hardly worse than narrow, so the gap alone keeps it
    // wide.
    if (!facts.noisy) narrowing = 0.02F;
  }
  if (defaults.regime == Regime::exact_fit)
    adaptation = 0.15F, output = two_digits(std::min(0.7, 0.45 * std::sqrt(facts.outputs)));
  // Wide noise finds a policy, and narrow noise then refines it.
  if (defaults.regime == Regime::function && cost > 0.25F) fade = 150, output = 2;
  // There the step shrinks instead, and the noise stays wide enough to find new features.
  if (defaults.regime == Regime::generalising)
    adaptation = 0, output = two_digits(std::min(1.2, 0.3 * std::sqrt(facts.outputs)));
  // A class that is never predicted comes back only through its own output.
  if (facts.rows > 0 && !facts.differentiable) output = 1;
  most = two_digits((facts.is_vector() ? 1 : 8) * defaults.scale * (facts.warm_start ? 10 : 1));
}

void ProbedSize::declare(Parameters& parameters) {
  parameters.add("sigma", sigma, {1e-30, 1e30, true}, "the first size of the noise on a neuron");
  parameters.add("cost", cost, {0.01, 0.9},
                 "the target gap in rank between children with large and small noise; a higher "
                 "target gives more noise");
  parameters
      .add("fade", fade, {1, 1e9, true},
           "generations over which cost falls to half, and adaptation rises from a third")
      .zero_word = "never";
  parameters.add("narrowing", narrowing, {0, 1},
                 "lowers cost for each generation in a row whose children were all worse than "
                 "the best parent");
  parameters.add("adaptation", adaptation, {0, 1}, "how quickly the size follows");
  parameters.add("most", most, {1e-30, 1e30, true}, "the largest size");
  parameters.add("output", output, {0, 100}, "a factor on the noise of the last of several layers");
}

void ProbedSize::follow_ranks(const Generation& generation, const Offspring& offspring,
                              std::size_t group, std::span<float> state) const {
  const float age = fade == 0 ? 0 : std::min(1.0F, ++state[1] / static_cast<float>(fade));
  const double best_child = offspring.exact_loss(offspring.ranking[0]);
  state[2] = better(generation.population.exact_loss(0), best_child) ? state[2] + 1 : 0;
  const float target = cost * (1 - age * age / 2) - std::min(2 * cost, narrowing * state[2]);
  const float rate = fade == 0 ? adaptation : adaptation * (1 + 2 * age * age) / 3;
  float error = 0;
  if (rate > 0)
    error = offspring.size() > 1 ? target - rank_gap(generation, offspring, group)
                                 : lone_error(generation, offspring);
  state[0] = std::clamp(state[0] * std::exp(rate * error), 1e-10F * most, most);
}

}  // namespace brood
