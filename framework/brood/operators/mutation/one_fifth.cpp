// The one-fifth success rule. Rechenberg, 1973.
//
// Every gene gains N(0, sigma^2). After a generation in which the share p of the children is no
// worse than its best parent, sigma is multiplied by factor^((p - target) / (1 - target)).

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct OneFifth {
  float sigma = 0.05F;
  float target = 0.2F;
  float factor = 1.5F;

  void adapt(const Facts& facts) { sigma = defaults_for(facts).gene_noise; }
  void declare(Parameters& parameters) {
    parameters.add("sigma", sigma, step_sizes, "the first step size");
    parameters.add("target", target, {0.001, 0.9}, "the share of successes that keeps it steady");
    parameters.add("factor", factor, {1, 100}, "its growth when every child succeeds");
  }
  Needs needs(const Facts&) const { return {.run_state = 1, .comparable_parents = true}; }
  void start(const Facts&, std::span<float> step, std::span<float>) const { step[0] = sigma; }

  void mutate(const Parents& parents, Genes child, Random& random) const {
    add_noise(parents, child,
              [&](Genes genes) { random.add_normal(genes, parents.generation.state[0]); });
  }

  void after(const Generation&, const Offspring& offspring, std::span<float> step, Random&) const {
    std::size_t successes = 0;
    for (std::size_t child = 0; child < offspring.size(); ++child)
      successes += static_cast<std::size_t>(offspring.exact_loss(child) <=
                                            offspring.exact_parent_losses[child]);
    const float share = static_cast<float>(successes) / static_cast<float>(offspring.size());
    step[0] = scaled_step(step[0], factor, (share - target) / (1 - target));
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<OneFifth>("one_fifth",
                         "adds normal noise whose size keeps a fifth of the children successful");
}
