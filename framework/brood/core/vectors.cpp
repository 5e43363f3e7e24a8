#include "brood/core/vectors.hpp"

#include "brood/core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "brood/core/vectors.cpp"
#include <hwy/foreach_target.h>

#include "brood/core/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {
namespace {

/// `vectors` vectors of a weighted sum; the last may be short.
template <std::size_t vectors>
HWY_INLINE void sum_block(Genes out, std::span<const Term> terms, std::size_t at) {
  const std::size_t left = vectors == 1 ? out.size() - at : lanes;
  Vec sum[vectors];
  BROOD_UNROLL
  for (std::size_t v = 0; v < vectors; ++v)
    sum[v] = splat(terms[0].weight) * load_some(&terms[0].genes[at + v * lanes], left);
  for (const Term& term : terms.subspan(1)) {
    BROOD_UNROLL
    for (std::size_t v = 0; v < vectors; ++v)
      sum[v] = fma(splat(term.weight), load_some(&term.genes[at + v * lanes], left), sum[v]);
  }
  BROOD_UNROLL
  for (std::size_t v = 0; v < vectors; ++v) store_some(sum[v], &out[at + v * lanes], left);
}

template <class Add>
HWY_INLINE float sum_pairs(ConstGenes a, ConstGenes b, const Add& add) {
  Slots slots;
  for (std::size_t line = 0; line < a.size(); line += line_floats) {
    BROOD_UNROLL
    for (std::size_t v = 0; v < line_vectors; ++v) {
      const std::size_t at = line + v * lanes;
      if (at < a.size())
        slots.part[v] =
            add(load_some(&a[at], a.size() - at), load_some(&b[at], a.size() - at), slots.part[v]);
    }
  }
  return slots.total();
}

}  // namespace

void sum_terms(Genes out, std::span<const Term> terms) {
  std::size_t at = 0;
  for (; at + 8 * lanes <= out.size(); at += 8 * lanes) sum_block<8>(out, terms, at);
  for (; at + 4 * lanes <= out.size(); at += 4 * lanes) sum_block<4>(out, terms, at);
  for (; at < out.size(); at += lanes) sum_block<1>(out, terms, at);
}

void scale_differences(Genes out, const float* base, const float* factors, const float* a,
                       const float* b) {
  for (std::size_t at = 0; at < out.size(); at += lanes) {
    const std::size_t left = out.size() - at;
    const Vec difference = load_some(a + at, left) - load_some(b + at, left);
    store_some(fma(load_some(factors + at, left), difference, load_some(base + at, left)), &out[at],
               left);
  }
}

void clip_values(Genes values, const float* lower, const float* upper) {
  for (std::size_t at = 0; at < values.size(); at += lanes) {
    const std::size_t left = values.size() - at;
    const Vec value = load_some(&values[at], left), low = load_some(lower + at, left);
    store_some(hn::IfThenElse(value >= low, at_most(load_some(upper + at, left), value), low),
               &values[at], left);
  }
}

bool values_lie_between(ConstGenes values, const float* lower, const float* upper) {
  for (std::size_t at = 0; at < values.size(); at += lanes) {
    const std::size_t left = values.size() - at;
    const Vec value = load_some(&values[at], left);
    if (!hn::AllTrue(tag, hn::And(value >= load_some(lower + at, left),
                                  value <= load_some(upper + at, left))))
      return false;
  }
  return true;
}

float sum_products(ConstGenes a, ConstGenes b) {
  return sum_pairs(a, b, [](Vec x, Vec y, Vec sum) HWY_ATTR { return fma(x, y, sum); });
}

float sum_squared_differences(ConstGenes a, ConstGenes b) {
  return sum_pairs(a, b, [](Vec x, Vec y, Vec sum) HWY_ATTR { return fma(x - y, x - y, sum); });
}

void raise_values(Genes values, float exponent) {
  for (std::size_t at = 0; at < values.size(); at += lanes) {
    const std::size_t left = values.size() - at;
    store_some(exp(splat(exponent) * log(load_some(&values[at], left))), &values[at], left);
  }
}

void exponentiate_values(Genes values) {
  for (std::size_t at = 0; at < values.size(); at += lanes)
    store_some(exp(load_some(&values[at], values.size() - at)), &values[at], values.size() - at);
}

}  // namespace brood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace brood {

HWY_EXPORT(sum_terms);
HWY_EXPORT(scale_differences);
HWY_EXPORT(clip_values);
HWY_EXPORT(values_lie_between);
HWY_EXPORT(sum_products);
HWY_EXPORT(sum_squared_differences);
HWY_EXPORT(raise_values);
HWY_EXPORT(exponentiate_values);

void weighted_sum(Genes out, std::span<const Term> terms) {
  HWY_DYNAMIC_DISPATCH(sum_terms)(out, terms);
}

void add_scaled_difference(Genes out, ConstGenes base, ConstGenes factors, ConstGenes a,
                           ConstGenes b) {
  HWY_DYNAMIC_DISPATCH(scale_differences)(out, base.data(), factors.data(), a.data(), b.data());
}

void clip_between(Genes values, ConstGenes lower, ConstGenes upper) {
  HWY_DYNAMIC_DISPATCH(clip_values)(values, lower.data(), upper.data());
}

bool lie_between(ConstGenes values, ConstGenes lower, ConstGenes upper) {
  return HWY_DYNAMIC_DISPATCH(values_lie_between)(values, lower.data(), upper.data());
}

float dot(ConstGenes a, ConstGenes b) { return HWY_DYNAMIC_DISPATCH(sum_products)(a, b); }

float squared_distance(ConstGenes a, ConstGenes b) {
  return HWY_DYNAMIC_DISPATCH(sum_squared_differences)(a, b);
}

void raise(Genes values, float exponent) { HWY_DYNAMIC_DISPATCH(raise_values)(values, exponent); }

void exponentiate(Genes values) { HWY_DYNAMIC_DISPATCH(exponentiate_values)(values); }

}  // namespace brood
#endif
