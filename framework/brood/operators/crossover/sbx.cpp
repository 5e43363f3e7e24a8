// Simulated binary crossover. Deb and Agrawal, 1995.
//
// child_i = m_i + beta_i (p_i - m_i), where m is the parents' mean, and p_i is b_i with probability
// `swap` and otherwise a_i. With u uniform on (0, 1), beta^(eta + 1) is 2u below a half and
// 1 / (2 - 2u) above it. Where the genes have bounds, u is drawn from the part of (0, 1) that keeps
// the child within them, as in Deb's NSGA-II.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct SimulatedBinary {
  float eta = 20;
  float swap = 0.5F;

  void declare(Parameters& parameters) {
    parameters.add("eta", eta, {0, 1000}, "the distribution index; higher stays nearer a parent");
    parameters.add("swap", swap, {0, 1}, "the chance that a gene lands by the second parent's");
  }

  /// Shrinks each 2u - 1 so that its largest beta is the one that takes the gene to its bound.
  void keep_within(const Bounds& bounds, std::size_t begin, ConstGenes parent, ConstGenes mean,
                   Genes draws) const {
    const float* lower = &bounds.lower()[begin];
    const float* upper = &bounds.upper()[begin];
    std::array<float, chunk_floats> outside;  // twice the chance of landing there
    for (std::size_t i = 0; i < draws.size(); ++i) {
      const float above = upper[i] - mean[i], below = mean[i] - lower[i];
      const float room = parent[i] > mean[i] ? above : below;
      outside[i] = std::max(std::abs(parent[i] - mean[i]) / std::max(room, 1e-30F), 1e-30F);
    }
    raise({outside.data(), draws.size()}, eta + 1);
    for (std::size_t i = 0; i < draws.size(); ++i) draws[i] -= (draws[i] + 1) * outside[i] / 2;
  }

  /// Turns each 2u - 1 into beta.
  void to_spreads(std::span<float> spreads) const {
    // Both branches in one expression, which vectorises.
    for (float& v : spreads) v = (2 + (v - std::abs(v))) / (2 - (v + std::abs(v)));
    raise(spreads, 1 / (eta + 1));
  }

  void cross(const Parents& parents, Genes child, Random& random) const {
    for_each_chunk(child.size(), [&](std::size_t begin, std::span<float> spreads) {
      const auto part = [&](auto genes) { return genes.subspan(begin, spreads.size()); };
      std::array<float, chunk_floats> storage;
      const Genes mean(storage.data(), spreads.size());
      weighted_sum(mean, {{0.5F, part(parents[0])}, {0.5F, part(parents[1])}});
      random.blend(part(child), part(parents[0]), part(parents[1]), swap);
      constexpr float limit = 1 - 0x1p-22F;
      random.fill_uniform(spreads, -limit, limit);
      if (const Bounds& bounds = parents.generation.bounds(); !bounds.empty())
        keep_within(bounds, begin, part(child), mean, spreads);
      to_spreads(spreads);
      add_scaled_difference(part(child), mean, spreads, part(child), mean);
    });
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<SimulatedBinary>(
      "sbx", "spreads each gene about one parent's, by the parents' distance (simulated binary)");
}
