// No crossover: the child is a copy of its one parent.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct NoCrossover {
  Needs needs(const Facts&) const { return {.parents = 1, .child_is_parent = true}; }

  void cross(const Parents& parents, Genes child, Random&) const {
    std::ranges::copy(parents[0], child.begin());
  }
};

}  // namespace

BROOD_PLUGIN(registry) { registry.add<NoCrossover>("none", "copies one parent (a control)"); }
