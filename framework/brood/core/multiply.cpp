// The register blocks of the matrix product.

#include "brood/core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "brood/core/multiply.cpp"
#include <hwy/foreach_target.h>

#include <utility>

#include "brood/core/activation-inl.hpp"
#include "brood/core/multiply-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {
namespace {

/// Moves `a_rows`, `start`, `c` and `onward` on to the next rows.
template <Weights weights, std::size_t rows, std::size_t vectors>
HWY_INLINE void multiply_block(const Product& p, const float*& a_rows, const float* b,
                               const float*& start, float*& c, const float*& onward) {
  Vec sum[rows][vectors];
  if (p.broadcast_start) {
    BROOD_UNROLL
    for (std::size_t m = 0; m < rows; ++m, advance(start, p.start_row)) {
      BROOD_UNROLL
      for (Vec& each : sum[m]) each = spread(weights, start);
    }
  } else {
    BROOD_UNROLL
    for (std::size_t m = 0; m < rows; ++m, advance(start, p.start_row)) {
      BROOD_UNROLL
      for (std::size_t v = 0; v < vectors; ++v) sum[m][v] = load(start + v * lanes);
    }
  }

  const float* a = a_rows;
  advance(a_rows, rows * p.a_row);
  std::size_t left = p.depth;
  do {
    Vec x[vectors];
    BROOD_UNROLL
    for (std::size_t v = 0; v < vectors; ++v) x[v] = load(b + v * lanes);
    BROOD_UNROLL
    for (std::size_t m = 0; m < rows; ++m) {
      const Vec factor = spread(weights, a + m * p.a_row);
      BROOD_UNROLL
      for (std::size_t v = 0; v < vectors; ++v) sum[m][v] = fma(factor, x[v], sum[m][v]);
    }
    a += p.a_step;
    b += p.b_step;
  } while (--left != 0);

  with_activation(p.activation, [&](const auto& finish) BROOD_INLINED {
    if (onward != nullptr) {
      BROOD_UNROLL
      for (std::size_t v = 0; v < vectors; ++v) {
        Vec total = load(c + v * lanes);
        BROOD_UNROLL
        for (std::size_t m = 0; m < rows; ++m)
          total = fma(spread(weights, onward + m * weight_size(weights)), finish(sum[m][v]), total);
        store(total, c + v * lanes);
      }
      onward += rows * weight_size(weights);
      return;
    }
    BROOD_UNROLL
    for (std::size_t m = 0; m < rows; ++m, advance(c, p.c_row)) {
      BROOD_UNROLL
      for (std::size_t v = 0; v < vectors; ++v) store(finish(sum[m][v]), c + v * lanes);
    }
  });
}

template <Weights weights, std::size_t vectors>
void multiply_columns(const Product& product, std::size_t column) {
  const Product p = product;  // a copy, which the stores cannot alias
  const float* a = p.a;
  const float* b = p.b + column;
  const float* start = p.broadcast_start ? p.start : p.start + column;
  float* c = p.c + column;
  const float* onward = p.onward;
  std::size_t left = p.rows;
  if constexpr (vectors * 3 <= widest_block)
    for (; left >= 8; left -= 8) multiply_block<weights, 8, vectors>(p, a, b, start, c, onward);
  for (; left >= 4; left -= 4) multiply_block<weights, 4, vectors>(p, a, b, start, c, onward);
  if (left == 3) multiply_block<weights, 3, vectors>(p, a, b, start, c, onward);
  if (left == 2) multiply_block<weights, 2, vectors>(p, a, b, start, c, onward);
  if (left == 1) multiply_block<weights, 1, vectors>(p, a, b, start, c, onward);
}

template <Weights weights, std::size_t... counts>
constexpr ColumnKernels kernels_for(std::index_sequence<counts...>) {
  return {multiply_columns<weights, counts + 1>...};
}

}  // namespace

constinit const std::array<ColumnKernels, 2> column_kernels{
    kernels_for<Weights::shared>(std::make_index_sequence<widest_block>()),
    kernels_for<Weights::by_lane>(std::make_index_sequence<widest_block>())};

void compute_product(const Product& product) { multiply(product); }

}  // namespace brood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace brood {

HWY_EXPORT(compute_product);

void compute(const Product& product) { HWY_DYNAMIC_DISPATCH(compute_product)(product); }

}  // namespace brood
#endif
