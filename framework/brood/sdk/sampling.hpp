#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

#include "brood/core/random.hpp"
#include "brood/sdk/population.hpp"
#include "brood/sdk/scratch.hpp"

// Ways to draw places: in a population, for a selection's slots, or in a genome.

namespace brood {

/// Fills each slot with floor(count * x). The x are uniform on [0, 1) until shape(xs) changes them
/// in place, to values in [0, 1].
template <class Shape>
void draw_places(std::span<Index> slots, std::size_t count, Random& random, Shape shape) {
  const auto scale = static_cast<float>(count);
  const auto last = static_cast<int>(count) - 1;
  for_each_chunk(slots.size(), [&](std::size_t begin, std::span<float> draws) {
    random.fill_uniform(draws, 0, 1);
    shape(draws);
    for (std::size_t i = 0; i < draws.size(); ++i)
      slots[begin + i] = std::clamp(static_cast<int>(draws[i] * scale), 0, last);
  });
}

/// Fills each slot with a uniform draw from [0, count).
inline void draw_places(std::span<Index> slots, std::size_t count, Random& random) {
  draw_places(slots, count, random, [](std::span<float>) {});
}

/// Fills `places` with distinct uniform draws from [0, count), in rising order. For a few places:
/// the time grows with their square.
void draw_distinct(std::span<Index> places, std::size_t count, Random& random);

/// The first of sorted losses: all that are finite or, if the best is not, all that equal it. A
/// selection that does arithmetic on losses draws from these alone.
template <class Loss>
std::span<const Loss> comparable_losses(std::span<const Loss> losses) {
  const Loss best = losses.front();
  return {losses.begin(), std::ranges::partition_point(losses, [best](Loss loss) {
            return std::isfinite(best) ? std::isfinite(loss) : loss == best || std::isnan(best);
          })};
}

/// Turns sorted losses into weights for fitness-proportional selection: 1 / loss if all are
/// positive, and -loss if all are negative. Otherwise 1 / (1 + loss), or 1 - loss below zero.
/// Only comparable_losses() get any weight.
void proportional_weights(std::span<const float> losses, std::span<float> weights);

/// Sigma scaling of sorted losses: max(0, 1 + (mean - loss) / deviation), which ignores their scale
/// and any constant in them. Only comparable_losses() get any weight.
void sigma_scaled_weights(std::span<const double> losses, std::span<float> weights);

/// The parameter of a selection that draws in proportion to fitness.
struct FitnessScaling {
  std::string scaling = "sigma";

  void declare(Parameters& parameters);
  /// A weight for each of the best `count`, valid until this thread's next call.
  std::span<const float> weights(const Population& population, std::size_t count) const;
};

// These two take weights of at least 0, and treat weights that are all 0 as equal.

/// Fills each slot with an independent draw of a place, with a chance in proportion to its weight.
void spin_wheel(std::span<const float> weights, std::span<Index> slots, Random& random);
/// The same chances from evenly spaced pointers, so that each place gets its expected number of
/// slots, rounded up or down. The slots are in random order.
void space_evenly(std::span<const float> weights, std::span<Index> slots, Random& random);

}  // namespace brood
