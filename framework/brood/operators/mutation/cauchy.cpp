// Cauchy mutation: each gene, with probability `rate`, gains a draw from the density
// scale / (pi (x^2 + scale^2)). Yao, Liu and Lin, 1999.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct Cauchy {
  float scale = 0.01F;
  float rate = 0.1F;

  void adapt(const Facts& facts) {
    scale = two_digits(0.5 * defaults_for(facts).gene_noise);
    rate = two_digits(std::clamp(25.0 / static_cast<double>(facts.weights), 0.1, 0.3));
  }
  void declare(Parameters& parameters) {
    parameters.add("scale", scale, {0, 1e30}, "the median size of a change");
    parameters.add("rate", rate, {0, 1}, "the chance that a gene changes");
  }

  void mutate(const Parents& parents, Genes child, Random& random) const {
    add_noise(parents, child, [&](Genes genes) { random.add_cauchy(genes, scale, rate); });
  }
};

}  // namespace

BROOD_PLUGIN(registry) { registry.add<Cauchy>("cauchy", "adds heavy-tailed noise to some genes"); }
