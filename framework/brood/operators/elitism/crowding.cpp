// Deterministic crowding: each child competes with the nearest of its parents, by Euclidean
// distance between genomes, and takes its place if it is no worse. After Mahfoud, 1992.
//
// Where several children compete for one place, the best gets it. The places of broken parents go
// to the best children that found none.

#include <numeric>

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct Crowding {
  static Index nearest_parent(const Generation& generation, std::size_t child, ConstGenes genes) {
    const auto parents = generation.parents_of(child);
    if (parents.size() == 1) return parents.front();
    Index nearest = parents.front();
    float shortest = NAN;
    for (const Index parent : parents) {
      const float distance = squared_distance(genes, generation.population[parent]);
      if (!better(distance, shortest)) continue;
      nearest = parent;
      shortest = distance;
    }
    return nearest;
  }

  void survive(const Generation& generation, const Offspring& offspring, std::span<Index> next,
               Random&) const {
    const Population& parents = generation.population;
    const auto rivals = scratch<Crowding, Index>(offspring.size());
    generation.evaluator.for_each(rivals.size(), 8 * generation.layout.size(), [&](std::size_t c) {
      rivals[c] = nearest_parent(generation, c, offspring[c]);
    });

    const auto first_child = static_cast<Index>(parents.size());
    std::iota(next.begin(), next.end(), Index{0});
    for (const Index child : offspring.ranking) {
      const Index rival = rivals[child];
      if (next[rival] == rival && !better(parents.exact_loss(rival), offspring.exact_loss(child)))
        next[rival] = first_child + child;
    }

    auto spare = offspring.ranking.begin();
    for (Index place = 0; place < first_child; ++place) {
      if (next[place] != place || !std::isnan(parents.loss(place))) continue;
      spare = std::find_if(spare, offspring.ranking.end(),
                           [&](Index child) { return next[rivals[child]] != first_child + child; });
      if (spare == offspring.ranking.end()) return;
      next[place] = first_child + *spare++;
    }
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Crowding>(
      "crowding", "lets each child replace the parent that it most resembles, if it is no worse");
}
