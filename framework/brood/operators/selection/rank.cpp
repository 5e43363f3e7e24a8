// Linear ranking: P(i) = (s - 2 (s - 1) i / (N - 1)) / N, with i = 0 the best and s = `pressure`.
// Baker, 1985. The slots are dealt by stochastic universal sampling.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct LinearRank {
  static constexpr int revision = 2;

  float pressure = 2;

  void declare(Parameters& parameters) {
    parameters.add("pressure", pressure, {1, 2},
                   "how many times likelier the best is than the median; 1 is random selection");
  }

  void select(const Generation& generation, std::span<Index> slots, Random& random) const {
    const auto weights = scratch<LinearRank>(generation.population.size());
    const auto last = static_cast<float>(weights.size() - 1);
    for (std::size_t i = 0; i < weights.size(); ++i)
      weights[i] = pressure * last - 2 * (pressure - 1) * static_cast<float>(i);
    space_evenly(weights, slots, random);
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<LinearRank>("rank", "draws with a chance that falls linearly with rank");
}
