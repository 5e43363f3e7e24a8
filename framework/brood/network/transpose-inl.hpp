// Reads rows of floats as columns.
#if defined(BROOD_NETWORK_TRANSPOSE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_NETWORK_TRANSPOSE_INL
#undef BROOD_NETWORK_TRANSPOSE_INL
#else
#define BROOD_NETWORK_TRANSPOSE_INL
#endif

#include "brood/core/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {

/// Four floats from each of the rows first, first + 4, ... side by side.
template <class D, class Row>
HWY_INLINE hn::Vec<D> load_quads(D d, const Row& row, std::size_t first) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    return hn::LoadU(d, row(first));
  } else {
    const hn::Half<D> half;
    return Combine(d, load_quads(half, row, first + hn::MaxLanes(half)),
                   load_quads(half, row, first));
  }
}

/// Lane n of columns[j] becomes row(n)[j].
template <class D, class Row>
HWY_INLINE void load_columns(D d, const Row& row, hn::Vec<D> (&columns)[4]) {
  if constexpr (hn::MaxLanes(D()) == 1) {
    BROOD_UNROLL
    for (std::size_t j = 0; j < 4; ++j) columns[j] = hn::LoadU(d, row(0) + j);
  } else {
    const auto zip = [d](auto a, auto b, auto& low, auto& high) BROOD_INLINED {
      low = InterleaveLower(d, a, b), high = InterleaveUpper(d, a, b);
    };
    hn::Vec<D> quads[4], pairs[4];
    BROOD_UNROLL
    for (std::size_t n = 0; n < 4; ++n) quads[n] = load_quads(d, row, n);
    zip(quads[0], quads[2], pairs[0], pairs[1]);
    zip(quads[1], quads[3], pairs[2], pairs[3]);
    zip(pairs[0], pairs[2], columns[0], columns[1]);
    zip(pairs[1], pairs[3], columns[2], columns[3]);
  }
}

/// Writes a vector for each of `size` columns, `step` apart. Lane n comes from row(n) if n is below
/// `rows`, and is 0 otherwise.
template <class Row>
HWY_INLINE void transpose_lanes(const Row& row, std::size_t rows, std::size_t size, float* to,
                                std::size_t step) {
  std::size_t k = 0;
  if (rows > 0 && size >= 4) {
    const float* from[lanes];
    for (std::size_t n = 0; n < lanes; ++n) from[n] = row(std::min(n, rows - 1));
    const Mask real = hn::FirstN(tag, std::min(rows, lanes));
    for (; k < size; k += 4) {
      const std::size_t at = std::min(k, size - 4);
      Vec columns[4];
      load_columns(
          tag, [&](std::size_t n) { return from[n] + at; }, columns);
      BROOD_UNROLL
      for (std::size_t j = 0; j < 4; ++j)
        store(hn::IfThenElseZero(real, columns[j]), to + (at + j) * step);
    }
  }
  for (; k < size; ++k) {
    BROOD_UNROLL
    for (std::size_t n = 0; n < lanes; ++n) to[k * step + n] = n < rows ? row(n)[k] : 0;
  }
}

}  // namespace brood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
