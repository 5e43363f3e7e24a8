// The one matrix product behind every forward and backward pass. Each sum is a single chain of
// fused multiply-adds in the order of k, so blocking and vector width never change a bit.
#if defined(BROOD_CORE_MULTIPLY_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_CORE_MULTIPLY_INL
#undef BROOD_CORE_MULTIPLY_INL
#else
#define BROOD_CORE_MULTIPLY_INL
#endif

#include <array>

#include "brood/core/multiply.hpp"
#include "brood/core/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {

constexpr std::size_t weight_size(Weights weights) {
  return weights == Weights::shared ? 1 : lanes;
}

HWY_INLINE Vec spread(Weights weights, const float* value) {
  return weights == Weights::shared ? splat(*value) : load(value);
}

/// Four rows of this many vectors of sums fill the registers.
constexpr std::size_t widest_block = HWY_TARGET == HWY_AVX3 ? 6 : lanes == 1 ? 1 : 3;

/// By Weights, and then by width: kernel i does i + 1 vectors of columns, from `column` on.
using ColumnKernels = std::array<void (*)(const Product&, std::size_t column), widest_block>;
extern const std::array<ColumnKernels, 2> column_kernels;

HWY_INLINE void multiply_all_columns(const Product& p) {
  for (std::size_t column = 0; column < p.columns;) {
    const std::size_t left = (p.columns - column) / lanes;
    // Two middling blocks beat a full one and a sliver.
    const std::size_t count = left <= widest_block      ? left
                              : left < 2 * widest_block ? (left + 1) / 2
                                                        : widest_block;
    column_kernels[static_cast<int>(p.weights)][count - 1](p, column);
    column += count * lanes;
  }
}

constexpr std::size_t slice = 96;
constexpr std::size_t deepest_whole = slice * 3 / 2;  ///< Also the deepest that may go `onward`.

/// Cuts a deep product into slices of `b` that stay in the first-level cache.
HWY_NOINLINE inline void multiply_in_slices(const Product& whole) {
  Product p = whole;
  for (std::size_t done = 0; done < whole.depth; done += p.depth) {
    const bool last = whole.depth - done <= deepest_whole;
    p.depth = last ? whole.depth - done : slice;
    p.a = whole.a + done * p.a_step;
    p.b = whole.b + done * p.b_step;
    p.activation = last ? whole.activation : Activation::linear;
    multiply_all_columns(p);
    p.start = p.c, p.start_row = p.c_row, p.broadcast_start = false;
  }
}

HWY_INLINE void multiply(const Product& p) {
  if (p.depth > deepest_whole && p.rows > 4) return multiply_in_slices(p);
  multiply_all_columns(p);
}

}  // namespace brood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
