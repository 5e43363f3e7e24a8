// Roulette-wheel selection: every slot is an independent draw, with P(i) = f_i / sum of f.
// Holland, 1975. FitnessScaling states how a loss becomes a fitness f.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct Roulette : FitnessScaling {
  void select(const Generation& generation, std::span<Index> slots, Random& random) const {
    spin_wheel(weights(generation.population, generation.population.size()), slots, random);
  }
};

}  // namespace

BROOD_PLUGIN(registry) { registry.add<Roulette>("roulette", "draws in proportion to fitness"); }
