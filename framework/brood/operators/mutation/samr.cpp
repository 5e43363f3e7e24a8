// Self-adaptation of the mutation rate: a child takes its first parent's sigma, multiplies it by
// tau^u with u from U[-1, 1], gains N(0, sigma^2) on every gene, and keeps the new sigma.
// As in Kumar, Liu, Miikkulainen and Stone, 2022 (arXiv:2204.04817).

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct SelfAdaptive {
  float sigma = 0.05F;
  float tau = 2;

  void adapt(const Facts& facts) {
    sigma = defaults_for(facts).gene_noise;
    // Selection can steer a step size only as fast as 1 / sqrt(genes).
    tau = 1 + two_digits(std::min(1.0, 0.5 / std::sqrt(facts.weights)));
  }
  void declare(Parameters& parameters) {
    parameters.add("sigma", sigma, step_sizes, "the first population's step size");
    parameters.add("tau", tau, {1, 100}, "the largest factor between a parent's and a child's");
  }
  Needs needs(const Facts&) const { return {.individual_state = 1}; }
  void start(const Facts&, std::span<float>, std::span<float> individual) const {
    std::ranges::fill(individual, sigma);
  }

  void mutate(const Parents& parents, Genes child, Random& random) const {
    float& step = parents.child_state[0];
    step = scaled_step(step, tau, random.uniform(-1, 1));
    add_noise(parents, child, [&](Genes genes) { random.add_normal(genes, step); });
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<SelfAdaptive>(
      "samr", "adds normal noise whose size each individual inherits and varies (SAMR)");
}
