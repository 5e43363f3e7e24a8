// The forward pass with one data row or episode in each lane, for kernels to inline.
#if defined(BROOD_NETWORK_FORWARD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_NETWORK_FORWARD_INL
#undef BROOD_NETWORK_FORWARD_INL
#else
#define BROOD_NETWORK_FORWARD_INL
#endif

#include "brood/core/multiply-inl.hpp"
#include "brood/network/few_rows-inl.hpp"
#include "brood/network/forward.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {

/// A layer on `columns` rows at once: `in` and `out` hold `width` values for each input and neuron.
/// With weights by lane, the genome has a vector for each gene.
HWY_INLINE void forward_layer(const Layer& layer, const float* genome, const float* in, float* out,
                              std::size_t columns, std::size_t width,
                              Weights weights = Weights::shared, const float* onward = nullptr) {
  const std::size_t gene = weight_size(weights);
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
            .weights = weights,
            .onward = onward});
}

/// The last hidden layer and a single output in one pass.
HWY_INLINE void forward_to_output(const Layer& hidden, const Layer& output, const float* genome,
                                  const float* in, float* out, std::size_t columns,
                                  std::size_t width, Weights weights) {
  const float* genes = genome + output.offset * weight_size(weights);
  const Vec bias = spread(weights, genes + output.inputs * weight_size(weights));
  for (std::size_t at = 0; at < columns; at += lanes) store(bias, out + at);
  forward_layer(hidden, genome, in, out, columns, width, weights, genes);
  activate(output.activation, out, columns);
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
  const auto few_through = [&](const Layer& layer, float* buffer) BROOD_INLINED {
    if (left_over > 0) few = forward_few_rows(layer, genome, few, buffer + scratch.few_rows);
  };
  const Layer* const last = &layout.layers.back();
  for (const Layer* layer = layout.layers.data(); layer <= last; ++layer) {
    few_through(*layer, scratch.next);
    if (layer + 1 == last && last->neurons == 1 && layer->inputs <= deepest_whole) {
      few_through(*last, scratch.last);
      forward_to_output(*layer++, *last, genome, in, scratch.next, columns, width, weights);
    } else {
      forward_layer(*layer, genome, in, scratch.next, columns, width, weights);
    }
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
