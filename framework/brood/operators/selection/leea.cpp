// The selection of the limited evaluation evolutionary algorithm: a roulette wheel over the best
// `fraction` of the population. Morse and Stanley, 2016.
//
// The share `asexual` of the children has one individual in all of its slots. Such a child inherits
// that individual's fitness alone, and a crossover that only mixes its parents copies it.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct Leea : FitnessScaling {
  float fraction = 0.4F;
  float asexual = 0.5F;

  void declare(Parameters& parameters) {
    parameters.add("fraction", fraction, {0, 1}, "the share of the population that may breed");
    parameters.add("asexual", asexual, {0, 1}, "the chance that a child has only one parent");
    FitnessScaling::declare(parameters);
  }

  void select(const Generation& generation, std::span<Index> slots, Random& random) const {
    const Population& population = generation.population;
    const auto breeders = std::lround(fraction * static_cast<float>(population.size()));
    spin_wheel(weights(population, std::max(breeders, 1L)), slots, random);

    const std::size_t parents = generation.parents_per_child;
    for (std::size_t first = 0; first < slots.size(); first += parents)
      if (random.chance(asexual)) std::ranges::fill(slots.subspan(first, parents), slots[first]);
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Leea>(
      "leea",
      "draws in proportion to fitness among the best, and gives some children one parent (LEEA)");
}
