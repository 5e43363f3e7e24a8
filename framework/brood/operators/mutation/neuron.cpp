// Node mutation: `count` distinct neurons are drawn uniformly, and each of their incoming weights
// and biases gains a draw from the Laplace density exp(-|x| / scale) / (2 scale). Montana and
// Davis, 1989.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct NeuronMutation {
  static constexpr std::size_t most_neurons = 256;
  std::size_t count = 2;
  float scale = 0.2F;

  void adapt(const Facts& facts) { scale = two_digits(4 * defaults_for(facts).gene_noise); }
  void declare(Parameters& parameters) {
    parameters.add("count", count, {0, most_neurons},
                   "neurons that change; all of them in a network with fewer");
    parameters.add("scale", scale, {0, 1e30}, "the mean size of a change");
  }

  /// For four standard normal numbers, z0 z1 + z2 z3 is exactly Laplace.
  void add_laplace(Genes genes, Random& random) const {
    for_each_chunk(4 * genes.size(), [&](std::size_t begin, std::span<float> z) {
      random.fill_normal(z);
      for (std::size_t i = 0; i < z.size(); i += 4)
        genes[(begin + i) / 4] += scale * (z[i] * z[i + 1] + z[i + 2] * z[i + 3]);
    });
  }

  void mutate(const Parents& parents, Genes child, Random& random) const {
    const Layout& layout = parents.generation.layout;
    std::array<Index, most_neurons> storage;
    const auto chosen = std::span(storage).first(std::min(count, layout.neurons()));
    draw_distinct(chosen, layout.neurons(), random);
    add_noise(parents, child, [&](Genes genes) {
      for (std::size_t neuron : chosen) {
        auto layer = layout.layers.begin();
        for (; neuron >= layer->neurons; ++layer) neuron -= layer->neurons;
        add_laplace(layer->neuron(genes, neuron), random);
      }
    });
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<NeuronMutation>("neuron", "adds noise to all the weights of a few neurons");
}
