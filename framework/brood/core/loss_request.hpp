#pragma once

#include <cstddef>
#include <span>

#include "brood/core/genes.hpp"

namespace brood {

/// A genome to be scored together with others.
struct LossRequest {
  ConstGenes genes;
  std::span<float> cases{};     ///< If not empty, receives the loss of each row or episode.
  float loss = 0;               ///< The result, rounded to 32 bits.
  double exact_loss = 0;        ///< The result.
  std::span<double> metrics{};  ///< If not empty, receives each of Facts::metrics.
};

/// Scoring more than this many at once gains nothing.
inline constexpr std::size_t largest_group = line_floats;

}  // namespace brood
