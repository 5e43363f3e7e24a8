// Group elite selection of mutation rates. Kumar, Liu, Miikkulainen and Stone, 2022
// (arXiv:2204.04817).
//
// Each of K step sizes serves one group of children, and is judged by the lowest
// L(child) - L(best parent) there. The best step size stays. Each other place takes a uniform draw
// from the best `fraction` of them, times tau^u with u from U[-1, 1].

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct GroupElite {
  float sigma = 0.05F;
  std::size_t groups = 2;
  float tau = 2;
  float fraction = 0.5F;

  void adapt(const Facts& facts) {
    sigma = defaults_for(facts).gene_noise;
    groups = std::max(2L, std::lround(std::sqrt(static_cast<double>(facts.population))));
  }
  void declare(Parameters& parameters) {
    parameters.add("sigma", sigma, step_sizes,
                   "the first step sizes spread from a tenth of this to ten times it");
    parameters.add("groups", groups, {2, 1e7, true},
                   "step sizes; by default the square root of the population");
    parameters.add("tau", tau, {1, 100}, "the largest factor by which a step size changes");
    parameters.add("fraction", fraction, {0, 1}, "the share of the step sizes that breed");
  }
  void prepare(const Facts& facts) const {
    require_at_most("mutation gesmr", "groups", groups, facts.population, "the population");
  }
  Needs needs(const Facts&) const { return {.run_state = groups, .comparable_parents = true}; }

  /// From the middle outwards, since a generation with few children uses only the first ones.
  void start(const Facts&, std::span<float> steps, std::span<float>) const {
    const std::size_t farthest = groups / 2;
    for (std::size_t k = 0; k < groups; ++k) {
      const std::size_t distance = (k + 1) / 2;
      steps[k] = scaled_step(sigma, k % 2 == 0 ? 10 : 0.1F,
                             static_cast<float>(distance) / static_cast<float>(farthest));
    }
  }

  std::size_t groups_in(const Generation& generation) const {
    return std::min(groups, generation.children);
  }
  std::size_t group_of(std::size_t child, const Generation& generation) const {
    return child * groups_in(generation) / generation.children;
  }

  void mutate(const Parents& parents, Genes child, Random& random) const {
    add_noise(parents, child, [&](Genes genes) {
      random.add_normal(genes,
                        parents.generation.state[group_of(parents.child, parents.generation)]);
    });
  }

  void after(const Generation& generation, const Offspring& offspring, std::span<float> steps,
             Random& random) const {
    const auto changes = scratch<GroupElite, double>(groups_in(generation));
    std::ranges::fill(changes, NAN);
    for (std::size_t child = 0; child < offspring.size(); ++child) {
      double& lowest = changes[group_of(child, generation)];
      lowest = std::min(lowest, offspring.exact_loss(child) - offspring.exact_parent_losses[child],
                        better);
    }
    const auto order = scratch<GroupElite, Index>(changes.size());
    rank_losses(changes, order);

    const auto ranked = scratch<GroupElite>(order.size());
    for (std::size_t k = 0; k < order.size(); ++k) ranked[k] = steps[order[k]];
    const auto breeders = static_cast<std::size_t>(std::max(1.0F, fraction * order.size()));
    steps[0] = ranked[0];
    for (std::size_t k = 1; k < order.size(); ++k) {
      const float parent = ranked[random.below(breeders)];
      steps[k] = scaled_step(parent, tau, random.uniform(-1, 1));
    }
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<GroupElite>(
      "gesmr",
      "adds normal noise whose sizes evolve by the best gain in each group of children (GESMR)");
}
