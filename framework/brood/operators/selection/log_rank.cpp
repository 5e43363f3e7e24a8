// Log-rank selection: the i-th best of the best mu = `parents` gets the share of the slots that is
// in proportion to ln(mu + 1/2) - ln(i), the recombination weights of CMA-ES (Hansen, 2016). The
// slots are dealt by stochastic universal sampling, so each share is exact but for rounding.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct LogRank {
  static constexpr bool yields_name = true;

  std::size_t parents = 2;
  std::vector<float> weights;

  void adapt(const Facts& facts) { parents = std::max<std::size_t>(1, facts.population / 2); }
  void declare(Parameters& parameters) {
    parameters.add("parents", parents, {1, 1e7, true},
                   "how many of the best may breed; by default half of the population");
  }
  void prepare(const Facts& facts) {
    require_at_most("selection log_rank", "parents", parents, facts.population, "the population");
    for (std::size_t i = 1; i <= parents; ++i)
      weights.push_back(static_cast<float>(std::log((parents + 0.5) / static_cast<double>(i))));
  }

  void select(const Generation&, std::span<Index> slots, Random& random) const {
    space_evenly(weights, slots, random);
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<LogRank>("log_rank", "gives the better half slots by the logarithm of their rank");
}
