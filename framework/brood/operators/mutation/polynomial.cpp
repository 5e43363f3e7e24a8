// Polynomial mutation: each gene, with probability `rate`, gains
// range * d, where d has the density (eta + 1) (1 - |d|)^eta / 2 on [-1, 1]. Deb and Goyal, 1996.
//
// With v uniform on (-1, 1), d = sign(v) (1 - (1 - |v|)^(1 / (eta + 1))), which is 0 for v = 0.
// Where the gene is s ranges from the bound that it moves towards, 1 - |v| gains
// |v| (1 - s)^(eta + 1), so that it stays inside, as in Deb's NSGA-II.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct Polynomial {
  float eta = 20;
  float rate = 0.1F;
  float range = 2;

  void adapt(const Facts& facts) {
    range =
        facts.is_vector() ? facts.bounds.width() : two_digits(50 * defaults_for(facts).gene_noise);
  }
  void declare(Parameters& parameters) {
    parameters.add("eta", eta, {0, 1000}, "the distribution index; higher makes smaller changes");
    parameters.add("rate", rate, {0, 1}, "the chance that a gene changes");
    parameters.add("range", range, {0, 1e30},
                   "the largest change, either way; by default the width of the bounds");
  }

  /// Adds the bounds' term to each 1 - |v|.
  void keep_within(const Bounds& bounds, std::size_t begin, ConstGenes genes, ConstGenes draws,
                   Genes roots) const {
    std::array<float, chunk_floats> beyond;
    for (std::size_t i = 0, gene = begin; i < draws.size(); ++i, ++gene) {
      const float above = bounds.upper()[gene] - genes[i], below = genes[i] - bounds.lower()[gene];
      const float room = draws[i] > 0 ? above : below;
      beyond[i] = std::clamp(1 - room / std::max(range * bounds.share(gene), 1e-30F), 1e-30F, 1.0F);
    }
    raise({beyond.data(), draws.size()}, eta + 1);
    for (std::size_t i = 0; i < draws.size(); ++i) roots[i] += std::abs(draws[i]) * beyond[i];
  }

  void mutate(const Parents& parents, Genes child, Random& random) const {
    const Bounds& bounds = parents.generation.bounds();
    for_each_chunk(child.size(), [&](std::size_t begin, std::span<float> draws) {
      std::ranges::fill(draws, 0.0F);
      random.add_uniform(draws, 1 - 0x1p-23F, rate);
      std::array<float, chunk_floats> roots;
      for (std::size_t i = 0; i < draws.size(); ++i) roots[i] = 1 - std::abs(draws[i]);
      if (!bounds.empty()) keep_within(bounds, begin, child.subspan(begin), draws, roots);
      raise({roots.data(), draws.size()}, 1 / (eta + 1));
      for (std::size_t i = 0; i < draws.size(); ++i)
        child[begin + i] +=
            std::copysign(range * bounds.share(begin + i) * (1 - roots[i]), draws[i]);
    });
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Polynomial>("polynomial", "adds bounded noise that peaks at zero");
}
