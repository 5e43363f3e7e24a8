// What the files of dynamics share. Each defines a struct that holds one episode in each lane:
// its `rules`, its `state`, observe() and step(action).
// Only environment.cpp includes them, once for each target, so they need no guard.
#if defined(BROOD_PROBLEMS_DYNAMICS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_PROBLEMS_DYNAMICS_INL
#undef BROOD_PROBLEMS_DYNAMICS_INL
#else
#define BROOD_PROBLEMS_DYNAMICS_INL
#endif

#include <array>
#include <numbers>

#include "brood/core/simd-inl.hpp"
#include "brood/problems/control/environment.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {

constexpr float pi = std::numbers::pi_v<float>;

template <std::size_t count>
using Vecs = std::array<Vec, count>;

struct Step {
  Vec reward;
  Mask terminated;
};

/// Also true for NaN, so that a broken state ends its episode.
HWY_INLINE Mask outside(Vec x, float bound) { return hn::Not(hn::Abs(x) <= splat(bound)); }

/// x - count * pi for a whole count. Pi comes in two parts, since one float is too coarse.
HWY_INLINE Vec minus_half_turns(Vec x, Vec count) {
  return fma(count, splat(8.74227766e-8F), fma(count, splat(-pi), x));
}

/// The same angle in [-pi, pi].
HWY_INLINE Vec wrap(Vec angle) {
  const Vec turns = fma(angle, splat(0.5F / pi), splat(rounder)) - splat(rounder);
  return minus_half_turns(angle, turns + turns);
}

struct Direction {
  Vec sin, cos;
};

HWY_INLINE Direction direction(Vec angle) {
  const Vec half_turns = fma(angle, splat(1 / pi), splat(rounder));
  const Vec rest = minus_half_turns(angle, half_turns - splat(rounder));
  const Vec sign = float_of(hn::ShiftLeft<31>(bits_of(half_turns)));
  return {hn::Xor(small_sin(rest), sign), hn::Xor(small_cos(rest), sign)};
}

/// For |angle| <= 0.8, with error 2e-7. A pole's step waits on it, so the series are short.
HWY_INLINE Direction near_upright(Vec angle) {
  const Vec square = angle * angle;
  return {fma(polynomial(square, -0.166666507F, 0.00833197866F, -0.000194956362F), square * angle,
              angle),
          polynomial(square, 1.0F, -0.499998948F, 0.0416562946F, -0.00135978231F)};
}

/// One classical Runge-Kutta step of length h, where slopes(s) is ds/dt.
template <std::size_t count, class Slopes>
HWY_INLINE void runge_kutta(Vecs<count>& state, float h, const Slopes& slopes) {
  Vecs<count> probe = state;
  Vecs<count> next = state;
  BROOD_UNROLL
  for (int stage = 0; stage < 4; ++stage) {
    const Vecs<count> slope = slopes(probe);
    BROOD_UNROLL
    for (std::size_t i = 0; i < count; ++i) {
      probe[i] = fma(slope[i], splat(stage < 2 ? h / 2 : h), state[i]);
      next[i] = fma(slope[i], splat(stage == 0 || stage == 3 ? h / 6 : h / 3), next[i]);
    }
  }
  state = next;
}

}  // namespace brood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
