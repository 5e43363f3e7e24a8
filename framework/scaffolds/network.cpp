// An architecture for brood, with a fitness function that needs its memory. Try it with:
//   brood train --plugin my_network.cpp --problem my_network_recall --network my_network
#include <brood/plugin.hpp>

/// One recurrent tanh layer, and linear outputs.
struct MyNetwork {
  // The genome, as blocks of neurons. A neuron has a weight for each input, and then a bias.
  brood::Layout layout(const brood::Facts& facts, const brood::NetworkSettings& settings) const {
    const std::size_t hidden = settings.hidden.empty() ? 1 : settings.hidden.front();
    brood::Layout layout;
    layout.layers = {{.inputs = facts.inputs + hidden, .neurons = hidden},
                     {.inputs = hidden, .neurons = facts.outputs}};
    return layout;
  }

  // Optional: floats that last from one forward() to the next. Each episode starts with zeros.
  std::size_t state_size(const brood::Layout& layout) const { return layout.layers[0].neurons; }

  // Runs on many threads at once.
  void forward(const brood::Layout& layout, brood::ConstGenes genes, std::span<const float> input,
               std::span<float> output, std::span<float> state) const {
    const auto sum = [&](std::size_t layer, std::size_t n, brood::ConstGenes values) {
      const brood::ConstGenes weights = layout.layers[layer].neuron(genes, n);
      return brood::dot(weights.first(values.size()), values) + weights.back();
    };
    const std::span<float> seen = brood::scratch<MyNetwork>(input.size() + state.size());
    std::ranges::copy(state, std::ranges::copy(input, seen.begin()).out);
    for (std::size_t n = 0; n < state.size(); ++n) state[n] = std::tanh(sum(0, n, seen));
    for (std::size_t n = 0; n < output.size(); ++n) output[n] = sum(1, n, state);
  }
};

/// The network is shown a number, and must give it back a step later.
struct Recall {
  brood::Facts facts() const { return {.episodes = 8, .steps = 2, .noisy = true}; }
  void network(brood::NetworkSettings& settings) const { settings.hidden = {3}; }

  double loss(brood::Network& network, brood::Random& random) const {
    const float shown = random.uniform(-1, 1);
    network.forward(std::array{shown});
    return std::abs(network.forward(std::array{0.0F})[0] - shown);
  }
};

BROOD_PLUGIN(registry) {
  registry.add<MyNetwork>("my_network", "my own architecture");
  registry.add<Recall>("my_network_recall", "give back the last input");
}
