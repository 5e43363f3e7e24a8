// Blend crossover, BLX-alpha: child_i = a_i + u_i (b_i - a_i), with u_i from U[-alpha, 1 + alpha].
// Eshelman and Schaffer, 1993.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct Blend {
  float alpha = 0.25F;

  void declare(Parameters& parameters) {
    parameters.add("alpha", alpha, {0, 2},
                   "how far past the parents a gene may land; above 0.366 the children are more "
                   "spread out than their parents");
  }

  void cross(const Parents& parents, Genes child, Random& random) const {
    random.fill_uniform(child, -alpha, 1 + alpha);
    add_scaled_difference(child, parents[0], child, parents[1], parents[0]);
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Blend>("blx", "draws each gene from the parents' interval, widened (BLX-alpha)");
}
