#pragma once

#include <algorithm>

#include "brood/sdk/population.hpp"
#include "brood/sdk/scratch.hpp"

namespace brood {

/// Calls add(genes), which adds noise to them. On a vector whose bounds differ in width, the widest
/// gene gets all of that noise and the others get their share of it.
template <class Add>
void add_noise(const Parents& parents, Genes child, const Add& add) {
  const ConstGenes shares = parents.generation.bounds().shares();
  if (shares.empty()) return add(child);
  const Genes noise = scratch<Bounds>(child.size());
  std::ranges::fill(noise, 0.0F);
  add(noise);
  for (std::size_t i = 0; i < child.size(); ++i) child[i] += shares[i] * noise[i];
}

}  // namespace brood
