// A low-rank child's one layer of ReLUs and its few outputs in one pass. The hidden values never
// leave the registers. Each sum is the chain that multiply() would make, and has the same bits.
#if defined(BROOD_NETWORK_RELU_OUTPUT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_NETWORK_RELU_OUTPUT_INL
#undef BROOD_NETWORK_RELU_OUTPUT_INL
#else
#define BROOD_NETWORK_RELU_OUTPUT_INL
#endif

#include <array>
#include <utility>

#include "brood/core/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {

/// Neuron j is max(0, sums[j] + reach * direction_sums[j] + factors[j] * along). Each row of the
/// sums, of `along` and of `outputs` has `width` values.
struct ReluPass {
  std::size_t neurons, width;
  const float* sums;
  const float* direction_sums;  ///< Null for none.
  float reach;
  const float* factors;
  const float* along;
  const float* output_genes;
  float* outputs;
};

template <std::size_t outputs, std::size_t vectors, bool has_direction>
HWY_INLINE void relu_block(const ReluPass& pass, std::size_t column) {
  const std::size_t size = pass.neurons + 1;
  const float* weights = pass.output_genes;
  Vec along[vectors], totals[outputs][vectors];
  BROOD_UNROLL
  for (std::size_t v = 0; v < vectors; ++v) {
    along[v] = load(pass.along + column + v * lanes);
    BROOD_UNROLL
    for (std::size_t m = 0; m < outputs; ++m) totals[m][v] = splat(weights[m * size + size - 1]);
  }
  const Vec reach = splat(pass.reach);
  for (std::size_t j = 0, at = column; j + 1 < size; ++j, at += pass.width) {
    Vec hidden[vectors];
    BROOD_UNROLL
    for (std::size_t v = 0; v < vectors; ++v) {
      Vec sum = load(pass.sums + at + v * lanes);
      if constexpr (has_direction)
        sum = fma(reach, load(pass.direction_sums + at + v * lanes), sum);
      hidden[v] = at_least(splat(0), fma(splat(pass.factors[j]), along[v], sum));
    }
    BROOD_UNROLL
    for (std::size_t m = 0; m < outputs; ++m) {
      const Vec weight = splat(weights[m * size + j]);
      BROOD_UNROLL
      for (std::size_t v = 0; v < vectors; ++v) totals[m][v] = fma(weight, hidden[v], totals[m][v]);
    }
  }
  BROOD_UNROLL
  for (std::size_t m = 0; m < outputs; ++m) {
    BROOD_UNROLL
    for (std::size_t v = 0; v < vectors; ++v)
      store(totals[m][v], pass.outputs + m * pass.width + column + v * lanes);
  }
}

/// The most outputs whose sums fit in the registers. Without vectors there is nothing to gain.
constexpr std::size_t most_fused_outputs =
    HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2 ? 12 : 0;

template <std::size_t outputs, bool has_direction>
void relu_columns(const ReluPass& given, std::size_t columns) {
  const ReluPass pass = given;  // a copy, which the stores cannot alias
  constexpr std::size_t registers = HWY_TARGET == HWY_AVX3 ? 32 : 16;
  std::size_t at = 0;
  if constexpr (4 * (outputs + 2) + 4 <= registers)
    for (; at + 4 * lanes <= columns; at += 4 * lanes)
      relu_block<outputs, 4, has_direction>(pass, at);
  if constexpr (2 * (outputs + 2) + 2 <= registers)
    for (; at + 2 * lanes <= columns; at += 2 * lanes)
      relu_block<outputs, 2, has_direction>(pass, at);
  for (; at < columns; at += lanes) relu_block<outputs, 1, has_direction>(pass, at);
}

/// `columns` is a whole number of vectors, and there are 1 to most_fused_outputs outputs.
HWY_INLINE void relu_to_outputs(const ReluPass& pass, std::size_t outputs, std::size_t columns) {
  using Kernel = void (*)(const ReluPass&, std::size_t);
  static constexpr auto kernels = []<std::size_t... i>(std::index_sequence<i...>) {
    return std::array<Kernel, sizeof...(i)>{relu_columns<i / 2 + 1, i % 2 == 1>...};
  }
  (std::make_index_sequence<2 * most_fused_outputs>());
  if constexpr (most_fused_outputs > 0)
    kernels[2 * (outputs - 1) + (pass.direction_sums == nullptr ? 0 : 1)](pass, columns);
}

}  // namespace brood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
