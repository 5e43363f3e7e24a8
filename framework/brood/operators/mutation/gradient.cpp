// A Lamarckian gradient step: every gene gains N(0, sigma^2), and then, with probability `rate`,
// the child takes `steps` steps of genes -= learning_rate * dL/dgenes on the generation's batch.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct GradientStep {
  float learning_rate = 0.3F;
  std::size_t steps = 1;
  float rate = 1;
  float sigma = 0.05F;

  void adapt(const Facts& facts) { sigma = defaults_for(facts).gene_noise; }
  void declare(Parameters& parameters) {
    parameters.add("learning_rate", learning_rate, {1e-9, 1000, true}, "the size of a step");
    parameters.add("steps", steps, {1, 1000}, "gradient steps; each costs three fitness calls");
    parameters.add("rate", rate, {0, 1}, "the chance that a child takes the steps");
    parameters.add("sigma", sigma, {0, 1e30},
                   "the standard deviation of the noise that keeps siblings apart");
  }
  void prepare(const Facts& facts) const { require_gradient("mutation gradient", facts); }
  Needs needs(const Facts&) const { return {.extra_calls = 3.0 * steps * rate}; }

  void mutate(const Parents& parents, Genes child, Random& random) const {
    add_noise(parents, child, [&](Genes genes) { random.add_normal(genes, sigma); });
    if (!random.chance(rate)) return;
    const Genes gradient = scratch<GradientStep>(child.size());
    for (std::size_t step = 0; step < steps; ++step) {
      if (!std::isfinite(parents.generation.evaluator.gradient(child, gradient))) return;
      weighted_sum(child, {{1, child}, {-learning_rate, gradient}});
    }
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<GradientStep>("gradient",
                             "adds normal noise, then steps down the gradient (costs evaluations)");
}
