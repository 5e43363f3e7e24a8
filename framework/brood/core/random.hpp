#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace brood {

/// What a stream is for. Changing one part of a run leaves the other parts' numbers alone, so runs
/// pair up by seed. The values are part of every stored result: append, never reorder.
enum class Purpose : std::uint32_t {
  data,
  split,
  initialisation,
  batch,
  selection,
  crossover,
  mutation,
  elitism,
  trainer,
  dropout,
  validation,
  test,
  sampler,
  statistics
};

constexpr std::array<std::uint32_t, 4> philox_round(std::array<std::uint32_t, 4> counter,
                                                    std::array<std::uint32_t, 2> key,
                                                    std::uint32_t round) {
  const std::uint64_t first = std::uint64_t{0xD2511F53} * counter[0];
  const std::uint64_t second = std::uint64_t{0xCD9E8D57} * counter[2];
  return {static_cast<std::uint32_t>(second >> 32) ^ counter[1] ^ (key[0] + round * 0x9E3779B9),
          static_cast<std::uint32_t>(second),
          static_cast<std::uint32_t>(first >> 32) ^ counter[3] ^ (key[1] + round * 0xBB67AE85),
          static_cast<std::uint32_t>(first)};
}

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011).
constexpr std::array<std::uint32_t, 4> philox(std::array<std::uint32_t, 4> counter,
                                              std::array<std::uint32_t, 2> key) {
#pragma GCC unroll 10
  for (std::uint32_t round = 0; round < 10; ++round) counter = philox_round(counter, key, round);
  return counter;
}

/// A stream of random numbers that depends on its four keys and on nothing else. Making one is
/// free.
class Random {
 public:
  Random(std::uint64_t seed, Purpose purpose, std::uint64_t iteration = 0, std::uint64_t index = 0)
      : key_{static_cast<std::uint32_t>(seed), static_cast<std::uint32_t>(seed >> 32)},
        counter_{0, static_cast<std::uint32_t>(index), static_cast<std::uint32_t>(iteration),
                 static_cast<std::uint32_t>(purpose) |
                     static_cast<std::uint32_t>(iteration >> 32 << 8 | index >> 32 << 24)} {}

  std::uint32_t bits() {
    if (used_ == block_.size()) {
      block_ = next_block();
      used_ = 0;
    }
    return block_[used_++];
  }
  /// As `count` calls of bits(), at the cost of one.
  void discard(std::size_t count) {
    used_ += count;
    if (used_ <= block_.size()) return;
    counter_[0] += used_ / block_.size() - 1;
    block_ = next_block();
    used_ %= block_.size();
  }
  /// In [0, 1).
  float uniform() { return static_cast<float>(bits() >> 8) * 0x1p-24F; }
  float uniform(float low, float high) { return low + (high - low) * uniform(); }
  bool chance(float probability) { return uniform() < probability; }
  /// In [0, count), for a count up to 2^32; the bias is below count / 2^32.
  std::uint32_t below(std::size_t count) { return below(count, bits()); }
  static std::uint32_t below(std::size_t count, std::uint32_t from_bits) {
    return static_cast<std::uint32_t>(std::uint64_t{from_bits} * count >> 32);
  }
  /// Mean 0, variance 1.
  float normal();

  template <class T>
  void shuffle(std::span<T> items) {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

  /// Calls visit(i) for each i in [0, count) with the given probability, skipping the gaps.
  template <class Visit>
  void for_each_chosen(std::size_t count, float probability, Visit visit) {
    if (probability <= 0) return;
    const double scale = 1 / std::log1p(-static_cast<double>(probability));
    for (double at = 0;; ++at) {
      at += std::floor(std::log(1 - uniform()) * scale);
      if (at >= static_cast<double>(count)) return;
      visit(static_cast<std::size_t>(at));
    }
  }

  // Whole spans at vector speed, with the same numbers on every instruction set. Each add_ call
  // changes each value with probability `rate`.
  void fill_bits(std::span<std::uint32_t> values);  ///< What as many calls of bits() would give.
  void fill_uniform(std::span<float> values, float low, float high);
  /// Each is +size or -size, times its factor if there are any.
  void fill_signs(std::span<float> values, float size = 1, std::span<const float> factors = {});
  void fill_normal(std::span<float> values, float sigma = 1);
  void add_uniform(std::span<float> values, float range, float rate = 1);
  void add_normal(std::span<float> values, float sigma, float rate = 1);
  void add_cauchy(std::span<float> values, float scale, float rate = 1);
  /// out[i] = b[i] with the given probability, otherwise a[i]. `out` may be `a` or `b`.
  void blend(std::span<float> out, std::span<const float> a, std::span<const float> b,
             float probability);

  /// The vector generator, which the first call on a span seeds from this stream.
  struct Lanes {
    Lanes() {}  // NOLINT: the words stay unset, so that making a stream stays free
    bool seeded = false;
    std::array<std::uint32_t, 4> seed;
    std::uint32_t words[4][16];
  };

 private:
  std::array<std::uint32_t, 4> next_block() {
    const auto block = philox(counter_, key_);
    ++counter_[0];
    return block;
  }
  Lanes& lanes();

  std::array<std::uint32_t, 2> key_;
  std::array<std::uint32_t, 4> counter_;
  std::array<std::uint32_t, 4> block_{};
  std::size_t used_ = 4;
  Lanes lanes_;
};

}  // namespace brood
