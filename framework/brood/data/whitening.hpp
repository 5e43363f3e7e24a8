#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "brood/core/layout.hpp"

namespace brood {

/// A linear map that evens out the variance of a row's inputs along their principal axes:
///
///     x' = rest * x + the sum over k of (factors[k] - rest) * (axes[k] . x) * axes[k]
///
/// It can be inverted, so no information is lost. Correlated inputs put most of their variance on a
/// few axes, and a search then learns little about the others until those few are settled.
struct Whitening {
  std::vector<std::vector<float>> axes;  ///< Orthonormal. With none, rows stay as they are.
  std::vector<float> factors;
  float rest = 1;

  /// Maps each row that is not null. A row gets the same bits in any company.
  void apply(std::span<float* const> rows) const;
  /// Changes a first layer that takes mapped rows into one that takes the rows themselves.
  void fold_into(const Layer& layer, Genes genome) const;
  Whitening inverse() const;
};

/// Whitens part of the way: along the leading axes, a standard deviation s becomes a multiple of
/// s^0.6. The total variance stays. Inputs that are hardly correlated get no axes.
Whitening fit_whitening(std::span<const float> rows, std::size_t inputs);

}  // namespace brood
