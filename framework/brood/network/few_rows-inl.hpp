// A layer on too few rows to fill a vector. A lane is a neuron, so weights are transposed as they
// are read. Each sum is the chain that multiply() would make, and has the same bits.
#if defined(BROOD_NETWORK_FEW_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_NETWORK_FEW_ROWS_INL
#undef BROOD_NETWORK_FEW_ROWS_INL
#else
#define BROOD_NETWORK_FEW_ROWS_INL
#endif

#include "brood/core/activation-inl.hpp"
#include "brood/network/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {

/// Input k of row r is values[r * row_step + k * step]. Rows up to the next power of two are read.
struct FewRows {
  const float* values;
  std::size_t count, row_step, step;
};

#if HWY_NATIVE_FMA && HWY_TARGET != HWY_SCALAR

/// The sums of `width` neurons from `first` on.
template <std::size_t rows, std::size_t width>
HWY_INLINE void sum_neurons(const Layer& layer, const float* genome, std::size_t first,
                            const FewRows& in, float* out) {
  const hn::CappedTag<float, width> d;
  using V = hn::Vec<decltype(d)>;
  const std::size_t inputs = layer.inputs;
  const std::size_t size = layer.neuron_size();
  const float* genes = genome + layer.offset + first * size;

  const auto read = [&](const float* from, V(&columns)[4]) BROOD_INLINED {
    load_columns(
        d, [=](std::size_t n) { return from + n * size; }, columns);
  };

  // The four genes that end in the bias, unless they would start before the genome.
  const std::size_t bias_place = std::min<std::size_t>(3, layer.offset + inputs);
  V last[4];
  read(genes + inputs - bias_place, last);
  V sums[rows];
  BROOD_UNROLL
  for (V& sum : sums) sum = last[bias_place];

  const float* x = in.values;
  const auto add = [&](V weights) BROOD_INLINED {
    BROOD_UNROLL
    for (std::size_t r = 0; r < rows; ++r)
      sums[r] = hn::MulAdd(weights, hn::Set(d, x[r * in.row_step]), sums[r]);
    x += in.step;
  };
  std::size_t k = 0;
  for (; k + 4 <= inputs; k += 4) {
    V columns[4];
    read(genes + k, columns);
    BROOD_UNROLL
    for (const V& column : columns) add(column);
  }
  for (; k < inputs; ++k) add(last[bias_place + k - inputs]);

  BROOD_UNROLL
  for (std::size_t r = 0; r < rows; ++r)
    hn::StoreU(sums[r], d, out + r * round_up_to_line(layer.neurons) + first);
}

/// Covers the neurons from `done` on with ever narrower vectors. One may overlap the one before.
template <std::size_t rows, std::size_t width = lanes>
HWY_INLINE void sum_layer(const Layer& layer, const float* genome, const FewRows& in, float* out,
                          std::size_t done = 0) {
  for (; layer.neurons >= width && done + width / 2 < layer.neurons; done += width)
    sum_neurons<rows, width>(layer, genome, std::min(done, layer.neurons - width), in, out);
  if constexpr (width > 1)
    sum_layer<rows, width == 4 ? 1 : width / 2>(layer, genome, in, out, done);
}

/// How many rows at the end of a tile are cheaper here than in a vector of their own.
HWY_INLINE std::size_t few_rows_of(const Layout& layout, std::size_t rows) {
  const bool has_hidden_vector = layout.layers.size() > 1 && layout.layers.front().neurons >= lanes;
  return has_hidden_vector && rows % lanes <= lanes / 4 ? rows % lanes : 0;
}

/// `out` needs room for four rows, each a whole number of lines.
HWY_INLINE FewRows forward_few_rows(const Layer& layer, const float* genome, const FewRows& in,
                                    float* out) {
  if (in.count == 1)
    sum_layer<1>(layer, genome, in, out);
  else if (in.count == 2)
    sum_layer<2>(layer, genome, in, out);
  else
    sum_layer<lanes / 4>(layer, genome, in, out);
  const std::size_t row_step = round_up_to_line(layer.neurons);
  activate(layer.activation, out, in.count * row_step);
  return {out, in.count, row_step, 1};
}

#else

HWY_INLINE std::size_t few_rows_of(const Layout&, std::size_t) { return 0; }
HWY_INLINE FewRows forward_few_rows(const Layer&, const float*, const FewRows& in, float*) {
  return in;
}

#endif

}  // namespace brood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
