// Boltzmann selection: P(i) is in proportion to exp(-(L_i - L_best) / T). De la Maza and Tidor,
// 1993.
//
// Losses shrink by orders of magnitude in a run, so by default T is `temperature` times the gap
// from the best loss to the median one, or to the first worse one if those two are equal.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct Boltzmann {
  float temperature = 0.25F;
  bool relative = true;

  void declare(Parameters& parameters) {
    parameters.add("temperature", temperature, {1e-9, 1e9, true},
                   "the extra loss that divides the chance by e; lower is greedier");
    parameters.add("relative", relative,
                   "measure the temperature in gaps from the best loss to the median");
  }

  static double gap(std::span<const double> losses) {
    for (const double loss : losses.subspan(losses.size() / 2))
      if (loss > losses.front()) return loss - losses.front();
    return 1;
  }

  void select(const Generation& generation, std::span<Index> slots, Random& random) const {
    const auto losses = comparable_losses(generation.population.exact_losses());
    if (!std::isfinite(losses.front())) return draw_places(slots, losses.size(), random);

    const auto weights = scratch<Boltzmann>(losses.size());
    const double slope = 1 / (temperature * (relative ? gap(losses) : 1));
    for (std::size_t i = 0; i < losses.size(); ++i)
      weights[i] = static_cast<float>(std::max((losses[0] - losses[i]) * slope, -87.0));
    exponentiate(weights);
    spin_wheel(weights, slots, random);
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Boltzmann>("boltzmann", "draws with a chance that falls exponentially with loss");
}
