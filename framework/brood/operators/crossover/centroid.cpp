// Centroid crossover: every child is the mean of all the parents that were selected, each counted
// as often as it was drawn (global intermediate recombination; Beyer and Schwefel, 2002).

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct Centroid {
  static constexpr int revision = 2;

  std::size_t draws = 1;

  /// A noisy search takes long steps along the mean, which would magnify the rounding of few draws.
  void adapt(const Facts& facts) {
    draws = defaults_for(facts).regime == Regime::generalising ? 4 : 1;
  }
  void declare(Parameters& parameters) {
    parameters.add("draws", draws, {1, 1024, true}, "parents that are selected for each child");
    for (const auto& [name, place] : {std::pair("ahead", "momentum"),
                                      {"contrast", "step"},
                                      {"shrink", "weight_decay"},
                                      {"average", "average"}})
      parameters.moved(
          name, std::string("it is now a setting of the GA, for any crossover: ga:") + place);
    for (const char* name : {"memory", "warmup"})
      parameters.moved(name, "momentum is now a setting of the GA, for any crossover: ga:momentum");
  }
  Needs needs(const Facts&) const {
    return {.parents = draws, .mean_of_parents = true, .child_is_mean = true};
  }

  static void cross(const Parents& parents, Genes child, Random&) {
    std::ranges::copy(parents.generation.mean_of_parents, child.begin());
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Centroid>("centroid", "the mean of all the selected parents");
}
