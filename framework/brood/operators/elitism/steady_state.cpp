// Steady-state replacement: each generation has a few `children`, which replace the worst parents
// whatever their losses. Whitley, 1989.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct SteadyState {
  std::size_t children = 1;

  /// Where every survivor must be scored again, few children would leave little of the budget.
  void adapt(const Facts& facts) {
    children = std::max<std::size_t>(1, facts.population / (facts.batches_change() ? 2 : 8));
  }
  void declare(Parameters& parameters) {
    parameters.add("children", children, {1, 1e7, true},
                   "children in a generation; by default an eighth of the population, or half of "
                   "it when batches change");
  }
  void prepare(const Facts& facts) const {
    require_at_most("elitism steady_state", "children", children, facts.population - 1,
                    "one less than the population");
  }
  Needs needs(const Facts& facts) const {
    return {.children = children, .contenders = facts.population - children};
  }

  void survive(const Generation& generation, const Offspring&, std::span<Index> next,
               Random&) const {
    keep_first_parents(generation.population, next.size() - children, next);
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<SteadyState>("steady_state", "replaces only the worst few parents in a generation");
}
