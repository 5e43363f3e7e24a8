#include "brood/sdk/architecture.hpp"

#include "brood/core/error.hpp"

namespace brood {

Layout layout_of(const NetworkSettings& settings, const Facts& facts) {
  Layout layout;
  if (facts.is_vector()) {
    layout.layers = {{.inputs = 0, .neurons = facts.bounds.size()}};
    layout.is_network = false;
  } else if (!settings.architecture) {
    layout = settings.layout(facts.inputs, facts.outputs, facts.output);
  } else {
    layout = settings.architecture->layout(facts, settings);
    layout.is_network = !settings.architecture->has_forward();
    std::size_t genes = 0;
    for (Layer& block : layout.layers) {
      block.offset = genes;
      genes += block.size();
    }
    if (genes == 0) throw InputError(settings.architecture->title + ": its layout has no genes");
  }
  return layout;
}

}  // namespace brood
