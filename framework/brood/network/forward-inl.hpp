// The forward pass with one data row or episode in each lane, for kernels to inline.
#if defined(BROOD_NETWORK_FORWARD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_NETWORK_FORWARD_INL
#undef BROOD_NETWORK_FORWARD_INL
#else
#define BROOD_NETWORK_FORWARD_INL
#endif

#include "brood/network/few_rows-inl.hpp"
#include "brood/network/forward.hpp"
#include "brood/network/multiply-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {

/// A layer on `columns` rows at once: `in` and `out` hold `width` values for each input and neuron.
/// With weights by lane, the genome has a vector for each gene.
HWY_INLINE void forward_layer(const Layer& layer, const float* genome, const float* in, float* out,
                              std::size_t columns, std::size_t width,
                              Weights weights = Weights::shared) {
  const std::size_t gene = weights == Weights::shared ? 1 : lanes;
  const float* genes = genome + layer.offset * gene;
  multiply({.rows = layer.neurons,
            .depth = layer.inputs,
            .columns = columns,
            .a = genes,
            .a_row = layer.neuron_size() * gene,
            .a_step = gene,
            .b = in,
            .b_step = width,
            .c = out,
            .c_row = width,
            .start = genes + layer.inputs * gene,
            .start_row = layer.neuron_size() * gene,
            .broadcast_start = true,
            .activation = layer.activation,
            .weights = weights});
}

/// Returns the outputs (logits under softmax), which lie in the scratch as the inputs do in `in`.
/// Lanes past `rows` hold anything.
HWY_INLINE const float* forward(const Layout& layout, const float* genome, const float* in,
                                std::size_t rows, std::size_t width, LayerScratch scratch,
                                Weights weights = Weights::shared) {
  const std::size_t left_over = few_rows_of(layout, rows);
  const std::size_t columns = (rows - left_over + lanes - 1) / lanes * lanes;
  FewRows few{in + columns, left_over, 1, width};
  // The few rows wait on one chain of sums, so they go first and the others fill the wait.
  for (const Layer& layer : layout.layers) {
    if (left_over > 0) few = forward_few_rows(layer, genome, few, scratch.next + scratch.few_rows);
    forward_layer(layer, genome, in, scratch.next, columns, width, weights);
    in = scratch.next;
    std::swap(scratch.next, scratch.last);
  }
  for (std::size_t r = 0; r < left_over; ++r)
    for (std::size_t k = 0; k < layout.outputs(); ++k)
      scratch.last[k * width + columns + r] = few.values[r * few.row_step + k];
  return in;
}

}  // namespace brood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
