// Low-rank mutation: each layer's weights gain b a^T, the product of two vectors of random signs
// (or the sum of `rank` such products), scaled so that a neuron's sum moves by about sigma. The
// children of a family share a. Where they also share a base, as under the crossover `centroid`,
// they are scored without being written out. The size adapts by the rule of ProbedSize.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct LowRank : ProbedSize {
  static constexpr bool yields_name = true;

  std::size_t rank = 1;
  std::size_t family = 4;
  bool mirrored = true;

  void adapt(const Facts& facts) {
    ProbedSize::adapt(facts);
    family = defaults_for(facts).family;
    // It takes two families to compare two sizes, and a few to span many directions.
    while (family > 2 && 8 * family > facts.population) family /= 2;
    if (facts.population < 5) family = 1;
  }
  void declare(Parameters& parameters) {
    ProbedSize::declare(parameters);
    parameters.add("rank", rank, {1, 64, true}, "products of two vectors in each layer's noise");
    parameters.add("family", family, {1, 1024, true},
                   "children that share the vector on the inputs' side; more are quicker to score, "
                   "and less varied");
    parameters.add("mirrored", mirrored,
                   "give the second half of a family the first's opposite noise");
  }
  Needs needs(const Facts&) const {
    return {.run_state = run_state, .family = family, .rank = rank};
  }

  void perturb(const Generation& generation, const Family& own, Random& random) const {
    const float size =
        adaptation == 0 ? generation.state[0] : size_of(generation, own.first_child(), family);
    const std::vector<Layer>& layers = generation.layout.layers;
    for (std::size_t k = 0; k < rank; ++k)
      for (std::size_t l = 0; l < layers.size(); ++l)
        random.fill_signs(own.inputs(l, k),
                          size * factor_of(generation.layout, layers[l]) /
                              std::sqrt(static_cast<float>(rank * layers[l].neuron_size())));

    const std::size_t pairs = mirrored ? own.size() / 2 : 0;
    random.fill_signs(own.all_neurons(0, own.size() - pairs));
    if (pairs > 0)
      weighted_sum(own.all_neurons(own.size() - pairs, pairs), {{-1, own.all_neurons(0, pairs)}});

    const ConstGenes shares = generation.bounds().shares();
    for (std::size_t row = 0; !shares.empty() && row < own.size() * rank; ++row)
      std::ranges::transform(own.neurons(row / rank, 0, row % rank), shares,
                             own.neurons(row / rank, 0, row % rank).begin(), std::multiplies());
  }

  void after(const Generation& generation, const Offspring& offspring, std::span<float> state,
             Random&) const {
    follow_ranks(generation, offspring, family, state);
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<LowRank>("low_rank", "noise of low rank in each layer, which is quick to score");
}
