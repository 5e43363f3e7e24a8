// Gaussian mutation: each gene, with probability `rate`, gains a draw from N(0, sigma^2).

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct Gaussian {
  float sigma = 0.05F;
  float rate = 1;

  void adapt(const Facts& facts) { sigma = defaults_for(facts).gene_noise; }
  void declare(Parameters& parameters) {
    parameters.add("sigma", sigma, {0, 1e30}, "the standard deviation of a change");
    parameters.add("rate", rate, {0, 1}, "the chance that a gene changes");
  }

  void mutate(const Parents& parents, Genes child, Random& random) const {
    add_noise(parents, child, [&](Genes genes) { random.add_normal(genes, sigma, rate); });
  }
};

}  // namespace

BROOD_PLUGIN(registry) { registry.add<Gaussian>("gaussian", "adds normal noise of a fixed size"); }
