// Fully connected layers. They run on the kernels in network/, so there is no forward() here.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct Dense {
  static Layout layout(const Facts& facts, const NetworkSettings& settings) {
    return settings.layout(facts.inputs, facts.outputs, facts.output);
  }
};

}  // namespace

BROOD_PLUGIN(registry) { registry.add<Dense>("dense", "fully connected layers"); }
