// Iso+line variation: child = a + sigma_iso * e + sigma_line * z * (b - a), where e is a standard
// normal vector and z is one standard normal number. Vassiliades and Mouret, 2018
// (arXiv:1804.03906). The defaults are those of the authors' code.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct IsoLine {
  float sigma_iso = 0.01F;
  float sigma_line = 0.2F;

  void adapt(const Facts& facts) { sigma_iso = two_digits(0.2 * defaults_for(facts).gene_noise); }
  void declare(Parameters& parameters) {
    parameters.add("sigma_iso", sigma_iso, {0, 1e30}, "the noise's standard deviation");
    parameters.add("sigma_line", sigma_line, {0, 10},
                   "the standard deviation of the step, in distances between the parents");
  }

  void cross(const Parents& parents, Genes child, Random& random) const {
    const float step = sigma_line * random.normal();
    weighted_sum(child, {{1 - step, parents[0]}, {step, parents[1]}});
    add_noise(parents, child, [&](Genes genes) { random.add_normal(genes, sigma_iso); });
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<IsoLine>("iso_line",
                        "steps along the line between the parents, and adds noise (Iso+LineDD)");
}
