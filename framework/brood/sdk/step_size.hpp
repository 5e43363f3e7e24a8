#pragma once

#include <algorithm>

#include "brood/core/parameters.hpp"
#include "brood/core/vectors.hpp"

namespace brood {

/// Where adaptive mutations keep their step sizes. A step size of 0 could never grow again.
inline constexpr Range step_sizes{1e-20, 1e20, true};

/// step * factor^exponent, within step_sizes.
inline float scaled_step(float step, float factor, float exponent) {
  return std::clamp<float>(step * power(factor, exponent), step_sizes.min, step_sizes.max);
}

}  // namespace brood
