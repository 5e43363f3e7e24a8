#include "brood/network/initialise.hpp"

#include <algorithm>
#include <cmath>

namespace brood {
namespace {

void draw_normal(const Layer& layer, float gain, Genes genes, Random& random) {
  const auto inputs = static_cast<float>(std::max<std::size_t>(layer.inputs, 1));
  random.fill_normal(layer.genes(genes), gain / std::sqrt(inputs));
  for (std::size_t neuron = 0; neuron < layer.neurons; ++neuron)
    layer.neuron(genes, neuron).back() = 0;
}

}  // namespace

void initialise(const Layout& layout, const NetworkSettings& settings, Genes genes,
                Random& random) {
  for (const Layer& layer : layout.layers) {
    if (settings.init == "normal") {
      const float gain = &layer == &layout.layers.back() ? 0.1F : 1;
      draw_normal(layer, gain * settings.init_range, genes, random);
      continue;
    }
    const std::size_t fan = layer.inputs + (settings.init == "xavier" ? layer.neurons : 0);
    const float unit = settings.init == "uniform" ? 1 : std::sqrt(6 / static_cast<float>(fan));
    const float bound = settings.init_range * unit;
    random.fill_uniform(layer.genes(genes), -bound, bound);
  }
}

}  // namespace brood
