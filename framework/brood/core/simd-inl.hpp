// Vector arithmetic that gives the same bits on every instruction set: multiply-adds are always
// fused, sums across lanes follow one tree over 16 slots, and elementary functions are our own.
// Highway includes this once for each target, hence the toggling guard.
#if defined(BROOD_CORE_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_CORE_SIMD_INL
#undef BROOD_CORE_SIMD_INL
#else
#define BROOD_CORE_SIMD_INL
#endif

#include "brood/core/targets.hpp"

#include <hwy/highway.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "brood/core/genes.hpp"

#define BROOD_UNROLL _Pragma("GCC unroll 16")
/// For a lambda whose vectors must stay in registers.
#define BROOD_INLINED HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<float>;
using Vec = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;
using Bits = hn::Vec<hn::RebindToUnsigned<Tag>>;
constexpr Tag tag;
constexpr hn::RebindToUnsigned<Tag> bits_tag;
constexpr hn::RebindToSigned<Tag> int_tag;
constexpr std::size_t lanes = hn::MaxLanes(tag);
constexpr std::size_t line_vectors = line_floats / lanes;

HWY_INLINE Vec splat(float value) { return hn::Set(tag, value); }
HWY_INLINE Bits splat_bits(std::uint32_t value) { return hn::Set(bits_tag, value); }
HWY_INLINE Bits bits_of(Vec x) { return hn::BitCast(bits_tag, x); }
HWY_INLINE Vec float_of(Bits x) { return hn::BitCast(tag, x); }
HWY_INLINE Vec load(const float* from) { return hn::LoadU(tag, from); }
HWY_INLINE void store(Vec x, float* to) { hn::StoreU(x, tag, to); }

/// pointer += step, hidden from GCC, which would otherwise keep a pointer on the stack for every
/// vector of an unrolled loop.
template <class Float>
HWY_INLINE void advance(Float*& pointer, std::size_t step) {
  pointer += step;
  asm("" : "+r"(pointer));
}

/// The first `count` lanes, which may be all; the others are 0 and their memory is not touched.
HWY_INLINE Vec load_some(const float* from, std::size_t count) {
  if (HWY_LIKELY(count >= lanes)) return load(from);
#if HWY_MEM_OPS_MIGHT_FAULT
  float some[lanes] = {};
  for (std::size_t i = 0; i < lanes; ++i) some[i] = i < count ? from[i] : 0;
  return load(some);
#else
  return hn::MaskedLoad(hn::FirstN(tag, count), tag, from);
#endif
}

HWY_INLINE void store_some(Vec x, float* to, std::size_t count) {
  if (HWY_LIKELY(count >= lanes)) return store(x, to);
#if HWY_MEM_OPS_MIGHT_FAULT
  float some[lanes];
  store(x, some);
  std::memcpy(to, some, count * sizeof(float));
#else
  hn::BlendedStore(x, hn::FirstN(tag, count), tag, to);
#endif
}

/// a * b + c, rounded once.
HWY_INLINE Vec fma(Vec a, Vec b, Vec c) {
#if HWY_NATIVE_FMA
  return hn::MulAdd(a, b, c);
#else
  float x[lanes], y[lanes], z[lanes];
  store(a, x), store(b, y), store(c, z);
  for (std::size_t i = 0; i < lanes; ++i) x[i] = std::fma(x[i], y[i], z[i]);
  return load(x);
#endif
}

// These keep a NaN in `x`, so that a broken network cannot get a finite loss.
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
HWY_INLINE Vec at_least(Vec low, Vec x) { return hn::Max(low, x); }
HWY_INLINE Vec at_most(Vec high, Vec x) { return hn::Min(high, x); }
#else
HWY_INLINE Vec at_least(Vec low, Vec x) { return hn::IfThenElse(low > x, low, x); }
HWY_INLINE Vec at_most(Vec high, Vec x) { return hn::IfThenElse(high < x, high, x); }
#endif
HWY_INLINE Vec clip(Vec x, float low, float high) {
  return at_most(splat(high), at_least(splat(low), x));
}

/// c0 + c1 x + c2 x^2 + ...
template <class... Rest>
HWY_INLINE Vec polynomial(Vec x, float first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0)
    return splat(first);
  else
    return fma(polynomial(x, rest...), x, splat(first));
}

/// Adding this to a float below 2^22 rounds it to an integer, which lands in the low bits.
constexpr float rounder = 12582912.0F;

/// Relative error 3e-7; the argument is clipped to where the result is a normal float.
HWY_INLINE Vec exp(Vec x) {
  x = clip(x, -87.0F, 88.0F);
  const Vec shifted = fma(x, splat(1.44269504F), splat(rounder));
  const Vec n = shifted - splat(rounder);
  const Vec r = fma(n, splat(2.12194440e-4F), fma(n, splat(-0.693359375F), x));
  return polynomial(r, 1.0F, 1.0F, 0.5F, 1.0F / 6, 1.0F / 24, 1.0F / 120, 1.0F / 720) *
         float_of(hn::ShiftLeft<23>(bits_of(shifted)) + bits_of(splat(1)));
}

/// For positive normal floats; error 2e-7, relative.
HWY_INLINE Vec log(Vec x) {
  const auto offset = hn::BitCast(int_tag, bits_of(x) - bits_of(splat(0.70710678F)));
  const auto exponent = hn::ShiftRight<23>(offset);
  const Vec m = float_of(bits_of(x) - hn::BitCast(bits_tag, hn::ShiftLeft<23>(exponent)));
  const Vec s = (m - splat(1)) / (m + splat(1));
  const Vec series = s * polynomial(s * s, 2.0F, 2.0F / 3, 2.0F / 5, 2.0F / 7 + 0.0068F);
  return fma(hn::ConvertTo(tag, exponent), splat(0.693147181F), series);
}

// For |x| <= pi / 2; error 2e-7.
HWY_INLINE Vec small_sin(Vec x) {
  return x * polynomial(x * x, 1.0F, -1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880,
                        -1.0F / 39916800);
}
HWY_INLINE Vec small_cos(Vec x) {
  return polynomial(x * x, 1.0F, -0.5F, 1.0F / 24, -1.0F / 720, 1.0F / 40320, -1.0F / 3628800,
                    1.0F / 479001600);
}

/// Adds the upper half to the lower until one vector is left.
template <std::size_t count>
HWY_INLINE Vec add_halves(Vec (&parts)[count]) {
  BROOD_UNROLL
  for (std::size_t half = count / 2; half > 0; half /= 2) {
    BROOD_UNROLL
    for (std::size_t i = 0; i < half; ++i) parts[i] = parts[i] + parts[i + half];
  }
  return parts[0];
}

/// The same among the lanes of a vector.
template <class V>
HWY_INLINE float fold_halves(V x) {
  constexpr hn::DFromV<V> whole;
  if constexpr (hn::MaxLanes(whole) == 1) {
    return hn::GetLane(x);
  } else {
#if HWY_TARGET != HWY_SCALAR
    constexpr hn::Half<hn::DFromV<V>> half;
    return fold_halves(hn::LowerHalf(half, x) + hn::UpperHalf(half, x));
#endif
  }
}

/// Sixteen running sums. Value i of a sequence belongs in slot i % 16, whatever the vector width.
struct Slots {
  Vec part[line_vectors];

  HWY_INLINE Slots() {
    BROOD_UNROLL
    for (Vec& sums : part) sums = hn::Zero(tag);
  }
  HWY_INLINE float total() { return fold_halves(add_halves(part)); }
};

}  // namespace brood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
