// Uniform mutation: each gene, with probability `rate`, gains a draw from U[-range, range].

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct UniformMutation {
  float rate = 0.1F;
  float range = 0.5F;

  void adapt(const Facts& facts) { range = two_digits(5.5 * defaults_for(facts).gene_noise); }
  void declare(Parameters& parameters) {
    parameters.add("rate", rate, {0, 1}, "the chance that a gene changes");
    parameters.add("range", range, {0, 1e30}, "the largest change, either way");
  }

  void mutate(const Parents& parents, Genes child, Random& random) const {
    add_noise(parents, child, [&](Genes genes) { random.add_uniform(genes, range, rate); });
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<UniformMutation>("uniform", "adds uniform noise to some genes");
}
