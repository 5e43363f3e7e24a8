// Probing mutation: noise on every gene, whose size is set by what it costs. Half of the children
// get 1.3 sigma and the others sigma / 1.3. With `gap` the difference between the halves' mean
// ranks, in units of half the children (0 if size does not matter, 1 if every wide child loses),
//
//   sigma *= exp(adaptation * (cost - gap))
//
// Only children of one generation are compared, so changing batches and any crossover leave the
// rule alone, and on a plateau the noise widens until something happens. A gene's noise is uniform,
// with the standard deviation sigma / sqrt(its neuron's inputs + 1): each neuron's sum moves about
// equally. Children come in pairs with opposite noise, so the noise does not move the population's
// mean.

#include <array>

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct Probing {
  static constexpr int revision = 2;

  float sigma = 0.2F;
  float cost = 0.25F;
  float adaptation = 0.1F;
  float most = 4;
  float output = 1;
  std::size_t fade = 0;
  float narrowing = 0;
  bool mirrored = true;

  void adapt(const Facts& facts) {
    const Defaults defaults = defaults_for(facts);
    sigma = defaults.neuron_noise;
    cost = defaults.rank_gap;
    if (facts.is_vector()) {
      adaptation = two_digits(std::clamp(1.5 / std::sqrt(facts.weights), 0.1, 0.6));
      // On a rugged function wide noise is hardly worse than narrow, so the gap alone keeps it
      // wide.
      if (!facts.noisy) narrowing = 0.02F;
    }
    if (facts.rows > 0) output = 0.7F;
    // Wide noise finds a policy, and narrow noise then refines it.
    if (defaults.regime == Regime::function && cost > 0.25F) fade = 150, output = 2;
    // There the step shrinks instead, and the noise stays wide enough to find new features.
    if (defaults.regime == Regime::generalising) adaptation = 0;
    most = two_digits((facts.is_vector() ? 1 : 8) * defaults.scale * (facts.warm_start ? 10 : 1));
  }
  void declare(Parameters& parameters) {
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
    parameters.add("output", output, {0, 100},
                   "a factor on the noise of the last of several layers");
    parameters.add("mirrored", mirrored, "give the second of each two children the opposite noise");
  }
  static Needs needs(const Facts&) {
    return {.run_state = 3};
  }  // sigma, age, and failures in a row
  void start(const Facts&, std::span<float> state, std::span<float>) const { state[0] = sigma; }

  /// It takes two pairs to compare two sizes.
  bool has_pairs(const Generation& generation) const {
    return mirrored && generation.children >= 4;
  }
  bool is_wide(const Generation& generation, std::size_t child) const {
    return (generation.number + (has_pairs(generation) ? child / 2 : child)) % 2 == 0;
  }

  void mutate(const Parents& parents, Genes child, Random&) const {
    const Generation& generation = parents.generation;
    const std::size_t is_second = has_pairs(generation) ? parents.child % 2 : 0;
    Random random = generation.random(parents.child - is_second);
    constexpr std::array widths{1 / 1.3F, 1.3F};
    constexpr std::array signs{1.0F, -1.0F};
    const float size =
        generation.state[0] * widths[is_wide(generation, parents.child) ? 1 : 0] * signs[is_second];
    add_noise(parents, child, [&](Genes genes) {
      const std::vector<Layer>& layers = generation.layout.layers;
      for (const Layer& layer : layers) {
        const float factor = &layer == &layers.back() && layers.size() > 1 ? output : 1;
        random.add_uniform(layer.genes(genes),
                           factor * size * std::sqrt(3 / static_cast<float>(layer.neuron_size())));
      }
    });
  }

  void after(const Generation& generation, const Offspring& offspring, std::span<float> state,
             Random&) const {
    const float age = fade == 0 ? 0 : std::min(1.0F, ++state[1] / static_cast<float>(fade));
    const double best_child = offspring.exact_loss(offspring.ranking[0]);
    state[2] = better(generation.population.exact_loss(0), best_child) ? state[2] + 1 : 0;
    const float target = cost * (1 - age * age / 2) - std::min(2 * cost, narrowing * state[2]);
    const float rate = fade == 0 ? adaptation : adaptation * (1 + 2 * age * age) / 3;
    const float error = offspring.size() > 1 ? target - gap(generation, offspring)
                                             : lone_error(generation, offspring);
    state[0] = std::clamp(state[0] * std::exp(rate * error), 1e-10F * most, most);
  }

 private:
  float gap(const Generation& generation, const Offspring& offspring) const {
    const auto count = static_cast<std::int64_t>(offspring.size());
    std::int64_t total = 0;
    for (std::int64_t rank = 0; rank < count; ++rank)
      total += (2 * std::int64_t{is_wide(generation, offspring.ranking[rank])} - 1) *
               (2 * rank - count + 1);
    return 2 * static_cast<float>(total) / static_cast<float>(count * count);
  }

  /// An only child has no sibling to be compared with, so the one-fifth success rule stands in,
  /// where its parent's loss is comparable.
  static float lone_error(const Generation& generation, const Offspring& offspring) {
    const Facts& facts = generation.evaluator.facts();
    if (facts.noisy || generation.evaluator.batch_size() < facts.rows) return 0;
    return better(offspring.exact_parent_losses[0], offspring.exact_loss(0)) ? -0.2F : 0.8F;
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Probing>("probing", "noise on every gene, as wide as the children's ranks allow");
}
