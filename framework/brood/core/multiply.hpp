#pragma once

#include <cstddef>

#include "brood/core/layout.hpp"

namespace brood {

/// Whether a value of `a`, and a broadcast start, is one float for all lanes or a whole vector.
enum class Weights { shared, by_lane };

inline constexpr float no_start = 0;

/// c[m][n] = start + the sum over k of a(m, k) * b[k][n]. Values of `a` are broadcast, so it may
/// lie in any order; `columns` is a whole number of vectors.
struct Product {
  std::size_t rows, depth, columns;
  const float* a;
  std::size_t a_row, a_step;  ///< a(m, k) is a[m * a_row + k * a_step].
  const float* b;
  std::size_t b_step;
  float* c;
  std::size_t c_row;
  /// Row m starts from start[m * start_row + n], or in every column from start[m * start_row] if
  /// `broadcast_start`.
  const float* start = &no_start;
  std::size_t start_row = 0;
  bool broadcast_start = true;
  Activation activation = Activation::linear;  ///< Applied to c before it is stored.
  Weights weights = Weights::shared;
  /// If set, rows are not stored: c is one row, to which each is added with its weight from here.
  /// On some processors a store holds up the multiply-adds.
  const float* onward = nullptr;
};

/// For code outside the vector kernels, which have multiply-inl.hpp. The weights must be shared,
/// and `columns` a whole number of lines.
void compute(const Product& product);

}  // namespace brood
