// Reset mutation: each gene, with probability `rate`, is replaced by a draw from U[-range, range].
// Where the genes have bounds, that interval is centred on them, and by default it fills them.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct Reset {
  float rate = 0.01F;
  float range = 1;

  void adapt(const Facts& facts) {
    const auto genes = static_cast<float>(std::max<std::size_t>(facts.weights, 2));
    // Among noisy losses, the effect of a single weight is lost.
    rate = facts.batches_change() && !facts.is_vector() ? two_digits(0.2 / std::sqrt(genes)) : 0;
    rate = std::max(rate, 1 / genes);
    if (facts.rows == 0) range = two_digits(2 * defaults_for(facts).neuron_noise);
    if (facts.is_vector()) range = facts.bounds.width() / 2;
  }
  void declare(Parameters& parameters) {
    parameters.add("rate", rate, {0, 1}, "the chance that a gene is replaced");
    parameters.add("range", range, {0, 1e30}, "the largest new value, either way");
  }

  void mutate(const Parents& parents, Genes child, Random& random) const {
    const Bounds& bounds = parents.generation.bounds();
    const auto placed = [&](std::size_t i, float draw) {
      return bounds.empty() ? draw : bounds.centre()[i] + bounds.share(i) * draw;
    };
    // Below this rate, skipping to each chosen gene is quicker than drawing for all of them.
    constexpr float sparse = 0.01F;
    if (rate < sparse) {
      random.for_each_chosen(child.size(), rate, [&](std::size_t i) {
        child[i] = placed(i, random.uniform(-range, range));
      });
      return;
    }
    for_each_chunk(child.size(), [&](std::size_t begin, Genes fresh) {
      const Genes part = child.subspan(begin, fresh.size());
      random.fill_uniform(fresh, -range, range);
      for (std::size_t i = 0; !bounds.empty() && i < fresh.size(); ++i)
        fresh[i] = placed(begin + i, fresh[i]);
      random.blend(part, part, fresh, rate);
    });
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Reset>("reset", "replaces some genes with fresh uniform draws");
}
