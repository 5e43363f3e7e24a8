// The activations, and their derivatives in terms of the activated value.
#if defined(BROOD_CORE_ACTIVATION_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_CORE_ACTIVATION_INL
#undef BROOD_CORE_ACTIVATION_INL
#else
#define BROOD_CORE_ACTIVATION_INL
#endif

#include "brood/core/layout.hpp"
#include "brood/core/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {

constexpr float leak = 0.01F;

/// A minimax rational fit that reaches 1 at the clip; absolute error 1.2e-6.
HWY_INLINE Vec tanh(Vec z) {
  z = clip(z, -6.9F, 6.9F);
  const Vec s = z * z;
  return z * polynomial(s, 7034.82812F, 865.325806F, 16.005825F, 0.0275861658F) /
         fma(fma(s + splat(148.186493F), s, splat(3210.18335F)), s, splat(7034.84961F));
}

/// Of z clipped to [-10, 10], as (1 + tanh(z / 2)) / 2 with a fit for that range; error 2e-7.
HWY_INLINE Vec sigmoid(Vec z) {
  z = clip(z, -10, 10);
  const Vec s = z * z;
  const Vec top = polynomial(s, 5944.23926F * 16, 745.469666F * 4, 14.8731852F, 0.0305767115F / 4);
  const Vec bottom =
      fma(fma(s + splat(131.274918F * 4), s, splat(2726.87744F * 16)), s, splat(5944.24023F * 64));
  return fma(z, top / bottom, splat(0.5F));
}

/// Calls use(f), where f is the activation as a function of a vector. Softmax is left to the loss.
template <class Use>
HWY_INLINE void with_activation(Activation activation, const Use& use) {
  if (activation == Activation::tanh) return use([](Vec z) BROOD_INLINED { return tanh(z); });
  if (activation == Activation::sigmoid) return use([](Vec z) BROOD_INLINED { return sigmoid(z); });
  if (activation == Activation::relu)
    return use([](Vec z) BROOD_INLINED { return at_least(splat(0), z); });
  if (activation == Activation::leaky_relu)
    return use([](Vec z) BROOD_INLINED { return at_least(splat(leak) * z, z); });
  use([](Vec z) BROOD_INLINED { return z; });
}

/// Applies the activation to whole vectors in place.
HWY_INLINE void activate(Activation activation, float* values, std::size_t count) {
  if (activation == Activation::linear || activation == Activation::softmax) return;
  with_activation(activation, [&](const auto& function) BROOD_INLINED {
    for (std::size_t at = 0; at < count; at += lanes)
      store(function(load(values + at)), values + at);
  });
}

HWY_INLINE Vec slope(Activation activation, Vec a) {
  switch (activation) {
    case Activation::sigmoid: return a * (splat(1) - a);
    case Activation::tanh: return fma(hn::Neg(a), a, splat(1));
    case Activation::relu: return hn::IfThenElseZero(a > splat(0), splat(1));
    case Activation::leaky_relu: return hn::IfThenElse(a > splat(0), splat(1), splat(leak));
    default: return splat(1);
  }
}

}  // namespace brood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
