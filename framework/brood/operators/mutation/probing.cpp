// Probing mutation: noise on every gene, whose size adapts by the rule of ProbedSize. A gene's
// noise is uniform, with the standard deviation sigma / sqrt(its neuron's inputs + 1): each
// neuron's sum moves about equally. Children come in pairs with opposite noise, so the noise does
// not move the population's mean.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct Probing : ProbedSize {
  static constexpr int revision = 2;

  bool mirrored = true;

  void declare(Parameters& parameters) {
    ProbedSize::declare(parameters);
    parameters.add("mirrored", mirrored, "give the second of each two children the opposite noise");
  }
  static Needs needs(const Facts&) { return {.run_state = run_state}; }

  /// It takes two pairs to compare two sizes.
  bool has_pairs(const Generation& generation) const {
    return mirrored && generation.children >= 4;
  }

  void mutate(const Parents& parents, Genes child, Random&) const {
    const Generation& generation = parents.generation;
    const std::size_t is_second = has_pairs(generation) ? parents.child % 2 : 0;
    Random random = generation.random(parents.child - is_second);
    const float width = has_pairs(generation) ? size_of(generation, parents.child, 2)
                                              : size_of(generation, parents.child, 1);
    const float size = is_second == 0 ? width : -width;
    add_noise(parents, child, [&](Genes genes) {
      for (const Layer& layer : generation.layout.layers)
        random.add_uniform(layer.genes(genes),
                           factor_of(generation.layout, layer) * size *
                               std::sqrt(3 / static_cast<float>(layer.neuron_size())));
    });
  }

  void after(const Generation& generation, const Offspring& offspring, std::span<float> state,
             Random&) const {
    follow_ranks(generation, offspring, has_pairs(generation) ? 2 : 1, state);
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Probing>("probing", "noise on every gene, as wide as the children's ranks allow");
}
