// Annealed uniform mutation: after g generations each gene, with probability `rate`, gains a draw
// from U[-m, m], where m = range * final^min(g / generations, 1). With `crossed` off, it is the
// mutation of the limited evaluation evolutionary algorithm. Morse and Stanley, 2016.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct Annealed {
  float rate = 0.1F;
  float range = 0.5F;
  float final_share = 0.01F;
  std::size_t generations = 5000;
  bool crossed = true;

  void adapt(const Facts& facts) { range = two_digits(5.5 * defaults_for(facts).gene_noise); }
  void declare(Parameters& parameters) {
    parameters.add("rate", rate, {0, 1}, "the chance that a gene changes");
    parameters.add("range", range, {0, 1e30}, "the largest change in the first generation");
    parameters.add("final", final_share, {1e-9, 1, true}, "the share of the range left at the end");
    parameters.add("generations", generations, {1, 1e12, true},
                   "how long the range shrinks; usually the length of the run");
    parameters.add("crossed", crossed, "also mutate the children of different parents");
  }

  void mutate(const Parents& parents, Genes child, Random& random) const {
    for (std::size_t k = 1; k < parents.size(); ++k)
      if (!crossed && parents.index(k) != parents.index(0)) return;
    const float progress = static_cast<float>(parents.generation.number - 1) / generations;
    add_noise(parents, child, [&](Genes genes) {
      random.add_uniform(genes, range * power(final_share, std::min(progress, 1.0F)), rate);
    });
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Annealed>("annealed", "adds uniform noise that shrinks as the run goes on (LEEA)");
}
