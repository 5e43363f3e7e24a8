#pragma once

#include <algorithm>
#include <cmath>

#include "brood/core/vectors.hpp"
#include "brood/sdk/defaults.hpp"
#include "brood/sdk/operator.hpp"

namespace brood {

/// A base for mutations whose size is set by what it costs. Half of the children get 1.3 sigma and
/// the others sigma / 1.3. With `gap` the difference between the halves' mean ranks, in units of
/// half the children (0 if size does not matter, 1 if every wide child loses),
///
///     sigma *= exp(adaptation * (cost - gap))
///
/// Only children of one generation are compared, so changing batches and any crossover leave the
/// rule alone, and on a plateau the noise widens until something happens.
struct ProbedSize {
  static constexpr std::size_t run_state = 3;  // sigma, age, and failures in a row

  float sigma = 0.2F;
  float cost = 0.25F;
  float adaptation = 0.1F;
  float most = 4;
  float output = 1;
  std::size_t fade = 0;
  float narrowing = 0;

  void adapt(const Facts& facts);
  void declare(Parameters& parameters);
  void start(const Facts&, std::span<float> state, std::span<float>) const { state[0] = sigma; }

  /// Runs of `group` children have one size.
  static bool is_wide(const Generation& generation, std::size_t child, std::size_t group) {
    return (generation.number + child / group) % 2 == 0;
  }
  static float size_of(const Generation& generation, std::size_t child, std::size_t group) {
    return generation.state[0] * (is_wide(generation, child, group) ? 1.3F : 1 / 1.3F);
  }
  /// `output` for the last of several layers, and otherwise 1.
  float factor_of(const Layout& layout, const Layer& layer) const {
    return &layer == &layout.layers.back() && layout.layers.size() > 1 ? output : 1;
  }
  /// The rule above, for a mutation's `after`.
  void follow_ranks(const Generation& generation, const Offspring& offspring, std::size_t group,
                    std::span<float> state) const;
};

}  // namespace brood
