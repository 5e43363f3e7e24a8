// Differential crossover: each gene, with probability `rate`, is a_i + F (b_i - c_i), and otherwise
// a_i, with F = `factor`. After Storn and Price, 1997; here the base vector is also the target.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct Differential {
  float factor = 0.5F;
  float rate = 0.9F;

  /// Differences widen the population, and among many genes selection is too weak to narrow it.
  void adapt(const Facts& facts) {
    factor = two_digits(std::min(0.5, 3 / std::sqrt(facts.weights)));
  }
  void declare(Parameters& parameters) {
    parameters.add("factor", factor, {0, 2}, "the scale of the difference (F)");
    parameters.add("rate", rate, {0, 1}, "the chance that a gene takes the difference (CR)");
  }
  Needs needs(const Facts&) const { return {.parents = 3}; }

  void cross(const Parents& parents, Genes child, Random& random) const {
    weighted_sum(child, {{factor, parents[1]}, {-factor, parents[2]}, {1, parents[0]}});
    if (rate < 1) random.blend(child, parents[0], child, rate);
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Differential>("differential",
                             "adds the scaled difference of two parents to a third");
}
