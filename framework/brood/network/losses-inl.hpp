// The loss of each row of a tile, from the outputs of a forward pass.
#if defined(BROOD_NETWORK_LOSSES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_NETWORK_LOSSES_INL
#undef BROOD_NETWORK_LOSSES_INL
#else
#define BROOD_NETWORK_LOSSES_INL
#endif

#include "brood/core/layout.hpp"
#include "brood/core/simd-inl.hpp"
#include "brood/network/tiles.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {

/// The quick one errs by 3e-6 in place of 3e-7. It serves low-rank children, where the softmax is a
/// third of the work.
enum class Exponential { accurate, quick };

/// e^x for x <= 0, as 2^n 2^f. The vectors take each step together, which fills each other's waits.
template <std::size_t count>
HWY_INLINE void quick_exponentials(Vec (&x)[count]) {
  const Vec log2_e = splat(1.44269504F);
  Vec shifted[count], power[count];
  const auto each = [&](const auto& step) BROOD_INLINED {
    BROOD_UNROLL
    for (std::size_t i = 0; i < count; ++i) step(i);
  };
  each([&](std::size_t i) BROOD_INLINED { x[i] = at_least(splat(-87), x[i]); });
  each([&](std::size_t i) BROOD_INLINED { shifted[i] = fma(x[i], log2_e, splat(rounder)); });
  each([&](std::size_t i) BROOD_INLINED { x[i] = fma(x[i], log2_e, splat(rounder) - shifted[i]); });
  each([&](std::size_t i)
           BROOD_INLINED { power[i] = fma(x[i], splat(0.00958285388F), splat(0.0559064262F)); });
  BROOD_UNROLL
  for (const float term : {0.240240991F, 0.693124175F, 1.0F})
    each([&](std::size_t i) BROOD_INLINED { power[i] = fma(power[i], x[i], splat(term)); });
  each([&](std::size_t i) BROOD_INLINED {
    x[i] = float_of(bits_of(power[i]) + hn::ShiftLeft<23>(bits_of(shifted[i])));
  });
}

/// The losses of `vectors` vectors of a tile's rows, from lane `first` on. Side by side, they fill
/// each other's waits.
template <Exponential exponential, std::size_t vectors>
HWY_INLINE void cross_entropies(std::size_t classes, const float* logits, const Tiles::Tile& tile,
                                std::size_t first, float* losses) {
  const auto each = [&](const auto& work) BROOD_INLINED {
    BROOD_UNROLL
    for (std::size_t v = 0; v < vectors; ++v) work(v, first + v * lanes);
  };
  const std::size_t width = tile.width;
  Vec top[vectors], total[vectors], picked[vectors];
  each([&](std::size_t v, std::size_t at)
           BROOD_INLINED { top[v] = load(logits + at), total[v] = picked[v] = splat(0); });
  for (std::size_t k = 1; k < classes; ++k)
    each([&](std::size_t v, std::size_t at)
             BROOD_INLINED { top[v] = at_least(top[v], load(logits + k * width + at)); });
  Vec number = splat(0);
  for (std::size_t k = 0; k < classes; ++k, number = number + splat(1)) {
    Vec z[vectors];
    each([&](std::size_t v, std::size_t at) BROOD_INLINED {
      z[v] = load(logits + k * width + at) - top[v];
      picked[v] = hn::IfThenElse(load(tile.targets + at) == number, z[v], picked[v]);
      if constexpr (exponential == Exponential::accurate) z[v] = exp(z[v]);
    });
    if constexpr (exponential == Exponential::quick) quick_exponentials(z);
    each([&](std::size_t v, std::size_t) BROOD_INLINED { total[v] = total[v] + z[v]; });
  }
  each([&](std::size_t v, std::size_t at) BROOD_INLINED {
    // total * 0 carries a NaN past log
    store(fma(total[v], splat(0), log(total[v]) - picked[v]), losses + at);
  });
}

/// Writes whole vectors.
template <Exponential exponential = Exponential::accurate>
HWY_INLINE void row_losses(const Layout& layout, const float* outputs, const Tiles::Tile& tile,
                           float* losses) {
  const std::size_t count = layout.outputs();
  std::size_t at = 0;
  if (layout.layers.back().activation == Activation::softmax) {
    const auto take = [&](auto vectors) BROOD_INLINED {
      for (; at + (vectors - 1) * lanes < tile.rows; at += vectors * lanes)
        cross_entropies<exponential, vectors>(count, outputs, tile, at, losses);
    };
    if (lanes == 16 && tile.width == 4 * lanes) take(std::integral_constant<std::size_t, 4>());
    take(std::integral_constant < std::size_t, lanes == 16 ? 3 : 2 > ());
    take(std::integral_constant<std::size_t, 1>());
  }
  for (; at < tile.rows; at += lanes) {
    Vec total = splat(0);
    for (std::size_t k = at; k < count * tile.width; k += tile.width) {
      const Vec error = load(outputs + k) - load(tile.targets + k);
      total = fma(error, error, total);
    }
    store(splat(0.5F) * total, losses + at);
  }
}

/// For each row, the first of its largest outputs. Writes whole vectors.
HWY_INLINE void largest_outputs(const Layout& layout, const float* outputs, const Tiles::Tile& tile,
                                float* classes) {
  for (std::size_t at = 0; at < tile.rows; at += lanes) {
    Vec top = load(outputs + at);
    Vec best = splat(0);
    for (std::size_t k = 1; k < layout.outputs(); ++k) {
      const Vec z = load(outputs + k * tile.width + at);
      best = hn::IfThenElse(z > top, splat(static_cast<float>(k)), best);
      top = at_least(top, z);
    }
    store(best, classes + at);
  }
}

HWY_INLINE void add_to_slots(const float* losses, std::size_t rows, Slots& slots) {
  for (std::size_t line = 0; line < rows; line += line_floats) {
    BROOD_UNROLL
    for (std::size_t v = 0; v < line_vectors; ++v)
      if (const std::size_t at = line + v * lanes; at < rows)
        slots.part[v] = slots.part[v] + load_some(losses + at, rows - at);
  }
}

}  // namespace brood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
