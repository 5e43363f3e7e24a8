// Stochastic universal sampling: one spin of the roulette wheel with S evenly spaced pointers, so
// that individual i fills S * f_i / sum of f slots, rounded up or down. Baker, 1987.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct StochasticUniversal : FitnessScaling {
  void select(const Generation& generation, std::span<Index> slots, Random& random) const {
    space_evenly(weights(generation.population, generation.population.size()), slots, random);
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<StochasticUniversal>(
      "sus",
      "draws in proportion to fitness, with the least spread (stochastic universal sampling)");
}
