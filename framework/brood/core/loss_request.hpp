#pragma once

#include <cstddef>
#include <span>

#include "brood/core/genes.hpp"

namespace brood {

/// A network to be scored together with others.
struct LossRequest {
  ConstGenes genes;
  std::span<float> cases{};  ///< If not empty, receives the loss of each row or episode.
  float loss = 0;            ///< The result.
};

/// Scoring more than this many at once gains nothing.
inline constexpr std::size_t largest_group = line_floats;

}  // namespace brood
