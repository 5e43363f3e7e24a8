// The elitism of Deep GA. Such, Madhavan, Conti, Lehman, Stanley and Clune, 2017
// (arXiv:1712.06567).
//
// The last elite and the best `candidates` - 1 children are scored on `repeats` fresh batches, and
// the best becomes the elite, which is also the run's model. If it is the last elite, it replaces
// the worst child. Where every batch is the same, the first scores decide, at no cost.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct Retest {
  std::size_t candidates = 10;
  std::size_t repeats = 30;
  bool batches_change = false;

  void adapt(const Facts& facts) { candidates = std::min(candidates, facts.population); }
  void declare(Parameters& parameters) {
    parameters.add("candidates", candidates, {2, 1e7, true},
                   "individuals that are tested again, the last elite among them");
    parameters.add("repeats", repeats, {1, 1e4, true},
                   "the length of that test, in batches; never more than all the rows");
  }
  void prepare(const Facts& facts) {
    require_at_most("elitism retest", "candidates", candidates, facts.population, "the population");
    batches_change = facts.batches_change();
  }
  Needs needs(const Facts& facts) const {
    return {.run_state = facts.weights,
            .offers_model = true,
            .contenders = candidates,
            .retest_batch = repeats * facts.batch};
  }

  /// The population's size if none has these genes.
  static Index place_of(ConstGenes genes, const Population& population) {
    Index place = 0;
    while (place < population.size() && !std::ranges::equal(population[place], genes)) ++place;
    return place;
  }

  void after(const Generation& generation, const Offspring& offspring, Genes elite, Random&) const {
    const Population& parents = generation.population;
    const Index last = place_of(elite, parents) % parents.size();  // at first, the best parent
    const auto candidate = [&](std::size_t k) {
      return k == 0 ? parents[last] : offspring[offspring.ranking[k - 1]];
    };

    const Evaluator& evaluator = generation.evaluator;
    std::size_t winner = 0;
    if (batches_change) {
      const auto losses = scratch<Retest, double>(evaluator.affordable(candidates));
      evaluator.for_each(losses.size(), evaluator.loss_cost(),
                         [&](std::size_t k) { losses[k] = evaluator.exact_loss(candidate(k)); });
      winner = std::ranges::min_element(losses, better) - losses.begin();
    } else if (better(offspring.exact_loss(offspring.ranking[0]), parents.exact_loss(last))) {
      winner = 1;
    }
    std::ranges::copy(candidate(winner), elite.begin());
  }

  void survive(const Generation& generation, const Offspring& offspring, std::span<Index> next,
               Random&) const {
    const auto first_child = static_cast<Index>(generation.population.size());
    for (std::size_t k = 0; k < next.size(); ++k) next[k] = first_child + offspring.ranking[k];
    const Index elite = place_of(generation.state, generation.population);
    if (elite < first_child) next.back() = elite;
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Retest>("retest",
                       "keeps one elite, chosen among the best on a second, longer test (Deep GA; "
                       "costs evaluations)");
}
