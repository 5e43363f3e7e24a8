// Deterministic crowding: each child competes with the nearest of its parents, by Euclidean
// distance between genomes, and takes its place if it is no worse. After Mahfoud, 1992.
//
// Children choose from best to worst, and pass over a parent that has been replaced. The best of
// those that found no place then replace the broken parents, and those that hold no niche: any that
// is worse than every child, if it is left from the first population or was scored on the
// children's batch.

#include <numeric>
#include <optional>

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct Crowding {
  static constexpr int revision = 2;

  bool batches_change = false;

  void prepare(const Facts& facts) { batches_change = facts.batches_change(); }
  /// The state counts the generations since the first population.
  static Needs needs(const Facts&) { return {.run_state = 1}; }
  static void after(const Generation&, const Offspring&, std::span<float> state, Random&) {
    ++state[0];
  }

  bool is_leftover(const Generation& generation, const Offspring& offspring, Index place) const {
    const double loss = generation.population.exact_loss(place);
    const bool is_founder =
        static_cast<float>(generation.population.age(place) + 1) == generation.state[0];
    return std::isnan(loss) || ((is_founder || batches_change) &&
                                better(offspring.exact_loss(offspring.ranking.back()), loss));
  }

  void survive(const Generation& generation, const Offspring& offspring, std::span<Index> next,
               Random&) const {
    const Population& parents = generation.population;
    const std::size_t each = generation.parents_per_child;
    const auto distances = scratch<Crowding>(offspring.size() * each);
    const std::size_t cost = 4 * each * generation.layout.size();
    generation.evaluator.for_each(offspring.size(), cost, [&](std::size_t child) {
      for (std::size_t k = 0; k < each; ++k)
        distances[child * each + k] =
            each == 1
                ? 0
                : squared_distance(offspring[child], parents[generation.parents_of(child)[k]]);
    });

    const auto first_child = static_cast<Index>(parents.size());
    const auto has_place = scratch<Crowding, char>(offspring.size());
    std::iota(next.begin(), next.end(), Index{0});
    for (const Index child : offspring.ranking) {
      std::optional<Index> rival;
      float shortest = NAN;
      for (std::size_t k = 0; k < each; ++k) {
        const Index parent = generation.parents_of(child)[k];
        if (next[parent] != parent || (rival && !better(distances[child * each + k], shortest)))
          continue;
        rival = parent;
        shortest = distances[child * each + k];
      }
      const bool wins = rival && !better(parents.exact_loss(*rival), offspring.exact_loss(child));
      has_place[child] = static_cast<char>(wins);
      if (wins) next[*rival] = first_child + child;
    }

    auto spare = offspring.ranking.begin();
    for (Index place = 0; place < first_child; ++place) {
      if (next[place] != place || !is_leftover(generation, offspring, place)) continue;
      spare = std::find_if(spare, offspring.ranking.end(),
                           [&](Index child) { return has_place[child] == 0; });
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
