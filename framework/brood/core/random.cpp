// Bulk random numbers: one Philox block seeds 16 lanes of xoshiro128++ (Blackman and Vigna, 2021).
// Value i always comes from lane i % 16, so the vector width does not matter.

#include "brood/core/random.hpp"

#include <numbers>

#include "brood/core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "brood/core/random.cpp"
#include <hwy/foreach_target.h>

#include "brood/core/simd-inl.hpp"

#ifndef BROOD_RANDOM_TYPES
#define BROOD_RANDOM_TYPES
namespace brood {
namespace {

constexpr std::size_t blocks_at_once = 64;

enum class Noise { uniform, normal, cauchy };

/// Each chosen value becomes scale * noise + (itself if `add`, otherwise `centre`).
struct Draw {
  Noise noise;
  float scale;
  bool add;
  float rate = 1;
  float centre = 0;
};

}  // namespace
}  // namespace brood
#endif

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {
namespace {

class Xoshiro {
 public:
  /// Takes up one vector of the lanes, and puts it back when it ends.
  HWY_INLINE Xoshiro(Random::Lanes& kept, std::size_t first_lane)
      : kept_(kept), first_lane_(first_lane) {
    const Bits offset = hn::Iota(bits_tag, first_lane) * splat_bits(0x9E3779B9);
    BROOD_UNROLL
    for (std::size_t i = 0; i < 4; ++i) {
      if (kept.seeded) {
        state_[i] = hn::LoadU(bits_tag, &kept.words[i][first_lane]);
        continue;
      }
      Bits x = splat_bits(kept.seed[i]) + offset;  // MurmurHash3's finaliser separates the lanes
      x = (x ^ hn::ShiftRight<16>(x)) * splat_bits(0x85EBCA6B);
      x = (x ^ hn::ShiftRight<13>(x)) * splat_bits(0xC2B2AE35);
      state_[i] = x ^ hn::ShiftRight<16>(x);
    }
  }
  HWY_INLINE ~Xoshiro() {
    BROOD_UNROLL
    for (std::size_t i = 0; i < 4; ++i)
      hn::StoreU(state_[i], bits_tag, &kept_.words[i][first_lane_]);
    if (first_lane_ + lanes == line_floats) kept_.seeded = true;
  }

  /// The next values. The state moves first, since each step waits for the last.
  template <std::size_t count>
  HWY_INLINE std::array<Bits, count> next() {
    auto& [a, b, c, d] = state_;
    std::array<Bits, count> firsts, values;
    BROOD_UNROLL
    for (std::size_t i = 0; i < count; ++i) {
      firsts[i] = a, values[i] = d;
      const Bits shifted = hn::ShiftLeft<9>(b);
      const Bits db = d ^ b;
      d = hn::RotateRight<21>(db);
      b = hn::Xor3(b, c, a);
      c = hn::Xor3(c, a, shifted);
      a = a ^ db;
    }
    BROOD_UNROLL
    for (std::size_t i = 0; i < count; ++i)
      values[i] = hn::RotateRight<25>(firsts[i] + values[i]) + firsts[i];
    return values;
  }
  /// In [-1, 1), from the high 24 bits.
  static HWY_INLINE Vec symmetric(Bits x) {
    return hn::ConvertTo(tag, hn::ShiftRight<8>(hn::BitCast(int_tag, x))) * splat(0x1p-23F);
  }
  HWY_INLINE Mask chance(float probability) {
    return symmetric(next<1>()[0]) < splat(2 * probability - 1);
  }

  template <Noise noise>
  HWY_INLINE void pair(Vec& first, Vec& second) {
    constexpr float quarter_turn = std::numbers::pi_v<float> / 2;
    const auto [u, v] = next<2>();
    if constexpr (noise == Noise::uniform) {
      first = symmetric(u), second = symmetric(v);
    } else if constexpr (noise == Noise::cauchy) {
      const Vec a = symmetric(u) * splat(quarter_turn - 1e-6F);
      const Vec b = symmetric(v) * splat(quarter_turn - 1e-6F);
      first = small_sin(a) / small_cos(a), second = small_sin(b) / small_cos(b);
    } else {  // Box-Muller on half a circle; a spare bit picks the half
      const Vec whole = hn::ConvertTo(tag, hn::BitCast(int_tag, hn::ShiftRight<1>(u)));
      const Vec radius = hn::Sqrt(splat(-2) * log(fma(whole, splat(0x1p-31F), splat(0x1p-32F))));
      const Vec angle = symmetric(v) * splat(quarter_turn);
      first = radius * small_sin(angle);
      second = float_of(bits_of(radius * small_cos(angle)) ^ hn::ShiftLeft<31>(v));
    }
  }

 private:
  Random::Lanes& kept_;
  std::size_t first_lane_;
  Bits state_[4];
};

// Every lane draws for every line, even past the end, so that all lanes stay in step.

template <Noise noise>
void draw_noise(Random::Lanes& kept, const Draw& settings, std::span<float> values) {
  const Draw draw = settings;
  const std::size_t size = values.size();
  for (std::size_t lane = 0; lane < line_floats; lane += lanes) {
    Xoshiro source(kept, lane);
    const auto apply = [&](Vec sample, std::size_t at) HWY_ATTR {
      const Mask chosen = draw.rate < 1 ? source.chance(draw.rate) : hn::FirstN(tag, lanes);
      if (at >= size) return;
      const Vec old = draw.add ? load_some(&values[at], size - at) : splat(draw.centre);
      store_some(hn::IfThenElse(chosen, fma(sample, splat(draw.scale), old), old), &values[at],
                 size - at);
    };
    for (std::size_t line = 0; line < size; line += 2 * line_floats) {
      Vec first, second;
      source.pair<noise>(first, second);
      apply(first, line + lane);
      apply(second, line + lane + line_floats);
    }
  }
}

/// The usual call, which is often made on a few lines: the same numbers, with none of the tests.
template <Noise noise>
HWY_INLINE void add_everywhere(Random::Lanes& kept, std::span<float> values, float scale) {
  for (std::size_t lane = 0; lane < line_floats; lane += lanes) {
    Xoshiro source(kept, lane);
    Vec first, second;
    float* at = values.data();
    std::size_t left = values.size();
    for (; left >= 2 * line_floats; left -= 2 * line_floats, at += 2 * line_floats) {
      source.pair<noise>(first, second);
      first = fma(first, splat(scale), load(at + lane));
      second = fma(second, splat(scale), load(at + lane + line_floats));
      store(first, at + lane), store(second, at + lane + line_floats);
    }
    if (left == 0) continue;
    source.pair<noise>(first, second);
    const auto add_some = [&](Vec sample, std::size_t i) BROOD_INLINED {
      if (i < left)
        store_some(fma(sample, splat(scale), load_some(at + i, left - i)), at + i, left - i);
    };
    add_some(first, lane), add_some(second, lane + line_floats);
  }
}

}  // namespace

HWY_FLATTEN void add_to_all(Random::Lanes& kept, Noise noise, std::span<float> values,
                            float scale) {
  switch (noise) {
    case Noise::uniform: return add_everywhere<Noise::uniform>(kept, values, scale);
    case Noise::normal: return add_everywhere<Noise::normal>(kept, values, scale);
    case Noise::cauchy: return add_everywhere<Noise::cauchy>(kept, values, scale);
  }
}

HWY_FLATTEN void draw_values(Random::Lanes& kept, const Draw& draw, std::span<float> values) {
  switch (draw.noise) {
    case Noise::uniform: return draw_noise<Noise::uniform>(kept, draw, values);
    case Noise::normal: return draw_noise<Noise::normal>(kept, draw, values);
    case Noise::cauchy: return draw_noise<Noise::cauchy>(kept, draw, values);
  }
}

/// One draw has the signs of 32 lines.
void draw_signs(Random::Lanes& kept, std::span<float> values, float size, const float* factors) {
  for (std::size_t lane = 0; lane < line_floats; lane += lanes) {
    Xoshiro source(kept, lane);
    for (std::size_t first = 0; first < values.size(); first += 32 * line_floats) {
      Bits signs = source.next<1>()[0];
      const std::size_t end = std::min(values.size(), first + 32 * line_floats);
      for (std::size_t at = first + lane; at < end; at += line_floats, signs = signs + signs) {
        Vec value = float_of(bits_of(splat(size)) ^ (signs & splat_bits(0x80000000)));
        if (factors != nullptr) value = value * load_some(factors + at, end - at);
        store_some(value, &values[at], end - at);
      }
    }
  }
}

/// The blocks from `counter` on, in loops that compilers turn into vectors.
HWY_FLATTEN void philox_blocks(std::array<std::uint32_t, 4> counter,
                               std::array<std::uint32_t, 2> key, std::uint32_t* to) {
  std::uint32_t a[blocks_at_once], b[blocks_at_once], c[blocks_at_once], d[blocks_at_once];
  for (std::uint32_t i = 0; i < blocks_at_once; ++i)
    a[i] = counter[0] + i, b[i] = counter[1], c[i] = counter[2], d[i] = counter[3];
  for (std::uint32_t round = 0; round < 10; ++round)
    for (std::size_t i = 0; i < blocks_at_once; ++i) {
      const auto next = philox_round({a[i], b[i], c[i], d[i]}, key, round);
      a[i] = next[0], b[i] = next[1], c[i] = next[2], d[i] = next[3];
    }
  for (std::size_t i = 0; i < blocks_at_once; ++i)
    to[4 * i] = a[i], to[4 * i + 1] = b[i], to[4 * i + 2] = c[i], to[4 * i + 3] = d[i];
}

void blend_values(Random::Lanes& kept, std::span<float> out, const float* a, const float* b,
                  float probability) {
  const std::size_t size = out.size();
  for (std::size_t lane = 0; lane < line_floats; lane += lanes) {
    Xoshiro source(kept, lane);
    for (std::size_t line = 0; line < size; line += line_floats) {
      const Mask takes_b = source.chance(probability);
      if (const std::size_t at = line + lane; at < size)
        store_some(
            hn::IfThenElse(takes_b, load_some(b + at, size - at), load_some(a + at, size - at)),
            &out[at], size - at);
    }
  }
}

}  // namespace brood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace brood {

HWY_EXPORT(add_to_all);
HWY_EXPORT(draw_values);
HWY_EXPORT(draw_signs);
HWY_EXPORT(philox_blocks);
HWY_EXPORT(blend_values);

namespace {

void draw(Random::Lanes& lanes, const Draw& settings, std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(draw_values)(lanes, settings, values);
}

HWY_NOINLINE void add_to_some(Random& random, Random::Lanes& lanes, Noise noise,
                              std::span<float> values, float scale, float rate) {
  // Below this rate, skipping to each chosen gene is quicker than drawing for all of them.
  constexpr float sparse = 0.004F;
  if (rate >= sparse) return draw(lanes, {noise, scale, true, rate}, values);
  std::array<float, 64> samples;
  std::size_t used = samples.size();
  random.for_each_chosen(values.size(), rate, [&](std::size_t i) {
    if (used == samples.size()) {
      draw(lanes, {noise, scale, false}, samples);
      used = 0;
    }
    values[i] += samples[used++];
  });
}

HWY_INLINE void add_noise(Random& random, Random::Lanes& lanes, Noise noise,
                          std::span<float> values, float scale, float rate) {
  if (rate >= 1) return HWY_DYNAMIC_DISPATCH(add_to_all)(lanes, noise, values, scale);
  add_to_some(random, lanes, noise, values, scale, rate);
}

}  // namespace

Random::Lanes& Random::lanes() {
  if (!lanes_.seeded) lanes_.seed = next_block();
  return lanes_;
}

float Random::normal() {
  const float radius = std::sqrt(-2 * std::log(1 - uniform()));
  return radius * std::cos(2 * std::numbers::pi_v<float> * uniform());
}

void Random::fill_bits(std::span<std::uint32_t> values) {
  constexpr std::size_t at_once = 4 * blocks_at_once;
  for (std::size_t i = 0; i < values.size();) {
    if (used_ < block_.size() || values.size() - i < at_once) {
      values[i++] = bits();
    } else {
      HWY_DYNAMIC_DISPATCH(philox_blocks)(counter_, key_, &values[i]);
      counter_[0] += blocks_at_once, i += at_once;
    }
  }
}

void Random::fill_uniform(std::span<float> values, float low, float high) {
  draw(lanes(), {Noise::uniform, (high - low) / 2, false, 1, (high + low) / 2}, values);
}

void Random::fill_signs(std::span<float> values, float size, std::span<const float> factors) {
  HWY_DYNAMIC_DISPATCH(draw_signs)
  (lanes(), values, size, factors.empty() ? nullptr : factors.data());
}

void Random::fill_normal(std::span<float> values, float sigma) {
  draw(lanes(), {Noise::normal, sigma, false}, values);
}

void Random::add_uniform(std::span<float> values, float range, float rate) {
  add_noise(*this, lanes(), Noise::uniform, values, range, rate);
}

void Random::add_normal(std::span<float> values, float sigma, float rate) {
  add_noise(*this, lanes(), Noise::normal, values, sigma, rate);
}

void Random::add_cauchy(std::span<float> values, float scale, float rate) {
  add_noise(*this, lanes(), Noise::cauchy, values, scale, rate);
}

void Random::blend(std::span<float> out, std::span<const float> a, std::span<const float> b,
                   float probability) {
  HWY_DYNAMIC_DISPATCH(blend_values)(lanes(), out, a.data(), b.data(), probability);
}

}  // namespace brood
#endif
