#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>
#include <numeric>

#include "brood/core/random.hpp"
#include "brood/core/vectors.hpp"
#include "support/each_simd.hpp"

using namespace brood;
using namespace brood::testing;

namespace {

/// The Kolmogorov-Smirnov statistic, scaled so that 1.95 is its 0.1% point.
double distance(std::vector<float> sample, const std::function<double(double)>& cdf) {
  std::ranges::sort(sample);
  const auto size = static_cast<double>(sample.size());
  double largest = 0;
  for (std::size_t i = 0; i < sample.size(); ++i)
    largest = std::max(largest, std::abs(cdf(sample[i]) - (static_cast<double>(i) + 0.5) / size));
  return largest * std::sqrt(size);
}

double normal_cdf(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

std::vector<float> normals(std::size_t count, std::uint64_t index) {
  std::vector<float> values(count);
  Random(1, Purpose::data, 0, index).fill_normal(values);
  return values;
}

}  // namespace

TEST_CASE("Philox gives its authors' known answers") {
  using Block = std::array<std::uint32_t, 4>;
  CHECK(philox({0, 0, 0, 0}, {0, 0}) == Block{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  CHECK(philox({~0U, ~0U, ~0U, ~0U}, {~0U, ~0U}) ==
        Block{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
  CHECK(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, {0xa4093822, 0x299f31d0}) ==
        Block{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

TEST_CASE("each of a stream's keys changes its numbers") {
  std::vector<std::uint32_t> first;
  for (Random random :
       {Random(1, Purpose::batch, 2, 3), Random(2, Purpose::batch, 2, 3),
        Random(1, Purpose::split, 2, 3), Random(1, Purpose::batch, 3, 3),
        Random(1, Purpose::batch, 2, 4), Random(1, Purpose::batch, 2 + (1ULL << 32), 3),
        Random(1, Purpose::batch, 2, 3 + (1ULL << 32))})
    first.push_back(random.bits());
  std::ranges::sort(first);
  CHECK(std::ranges::adjacent_find(first) == first.end());
}

TEST_CASE("noise has the distribution that it is named for") {
  Random random(7, Purpose::mutation);
  std::vector<float> values(100'000);
  const auto added = [&](auto add) {
    std::ranges::fill(values, 0);
    add();
    return values;
  };
  CHECK(distance(normals(values.size(), 0), normal_cdf) < 1.95);
  CHECK(distance(added([&] { random.add_uniform(values, 2); }),
                 [](double x) { return (x + 2) / 4; }) < 1.95);
  CHECK(distance(added([&] { random.fill_uniform(values, 1, 3); }),
                 [](double x) { return (x - 1) / 2; }) < 1.95);
  CHECK(distance(added([&] { random.add_cauchy(values, 1); }),
                 [](double x) { return 0.5 + std::atan(x) / std::numbers::pi; }) < 1.95);
  CHECK(distance(added([&] { std::ranges::generate(values, [&] { return random.normal(); }); }),
                 normal_cdf) < 1.95);

  for (const float rate : {0.0F, 0.002F, 0.3F, 1.0F}) {
    added([&] { random.add_normal(values, 1, rate); });
    const double changed = 1 - static_cast<double>(std::ranges::count(values, 0.0F)) / 1e5;
    CHECK(changed == Approx(rate).margin(4 * std::sqrt(rate * (1 - rate) / 1e5) + 2e-5));
  }
}

TEST_CASE("the genes of short genomes are uncorrelated across lanes and streams") {
  constexpr std::size_t genes = 40;
  constexpr std::size_t streams = 4000;
  std::vector<std::vector<float>> columns(genes);
  for (std::size_t stream = 0; stream < streams; ++stream) {
    const std::vector<float> values = normals(genes, stream);
    for (std::size_t i = 0; i < genes; ++i) columns[i].push_back(values[i]);
  }
  double largest = 0;
  for (std::size_t i = 0; i < genes; ++i) {
    CHECK(distance(columns[i], normal_cdf) < 2.3);
    for (std::size_t j = 0; j < i; ++j)
      largest = std::max<double>(largest, std::abs(dot(columns[i], columns[j])));
  }
  CHECK(largest / std::sqrt(streams) < 4.5);
}

TEST_CASE("vector arithmetic matches plain loops, with the same bits on every instruction set") {
  for (const std::size_t size : {1, 7, 16, 17, 33, 200, 1001}) {
    const std::vector<float> a = normals(size, 1);
    const std::vector<float> b = normals(size, 2);
    check_same_on_each_simd([&] {
      std::vector<float> sum(size), scaled(size), powers(size), mixed = normals(size, 3);
      weighted_sum(sum, {{2, a}, {-0.5F, b}});
      add_scaled_difference(scaled, sum, a, a, b);
      std::ranges::transform(a, powers.begin(), [](float x) { return std::abs(x); });
      raise(powers, 0.3F);
      double product = 0, distance = 0, error = 0;
      for (std::size_t i = 0; i < size; ++i) {
        product += a[i] * b[i];
        distance += std::pow(a[i] - b[i], 2);
        error = std::max<double>({error, std::abs(sum[i] - (2.0 * a[i] - 0.5 * b[i])),
                                  std::abs(scaled[i] - (sum[i] + 1.0 * a[i] * (a[i] - b[i]))),
                                  std::abs(powers[i] - std::pow(std::abs(a[i]), 0.3))});
      }
      CHECK(error < 3e-6);
      CHECK(dot(a, b) == Approx(product).margin(1e-4));
      CHECK(squared_distance(a, b) == Approx(distance));

      Random random(3, Purpose::crossover);
      random.blend(mixed, mixed, powers, 0.5F);
      random.add_cauchy(mixed, 1, 0.5F);
      random.add_uniform(mixed, 1, 0.003F);
      mixed.insert(mixed.end(), {dot(a, scaled), squared_distance(a, b)});
      return mixed;
    });
  }
}

TEST_CASE("ranking puts lower losses first, NaN last, and ties in order") {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const float infinity = std::numeric_limits<float>::infinity();
  const std::vector<float> losses{nan, 0.0F, -1, infinity, -0.0F, -nan, 2, -3};
  std::vector<Index> order(losses.size());
  rank_losses(losses, order);
  CHECK(order == std::vector<Index>{7, 2, 1, 4, 6, 3, 0, 5});

  std::vector<float> many = normals(5000, 4);
  for (float& loss : many) loss = std::round(loss * 20);
  std::vector<Index> expected(many.size());
  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::stable_sort(expected, better, [&](Index i) { return many[i]; });
  order.resize(many.size());
  rank_losses(many, order);
  CHECK(order == expected);
}

TEST_CASE("ranking equals a stable sort at every small size") {
  for_each_simd([] {
    for (std::size_t size = 1; size <= 70; ++size) {
      std::vector<float> losses = normals(size, size);
      for (float& loss : losses) loss = loss > 1.5F ? std::nanf("") : std::round(loss * 4);
      std::vector<Index> expected(size), order(size);
      std::iota(expected.begin(), expected.end(), 0);
      std::ranges::stable_sort(expected, better, [&](Index i) { return losses[i]; });
      rank_losses(losses, order);
      CHECK(order == expected);
    }
  });
}

TEST_CASE("the nth value is that of a sorted copy, with ties and in any order") {
  const std::size_t size = GENERATE(1, 2, 16, 17, 100, 1025);
  std::vector<float> distinct = normals(size, 9), tied = distinct, peaked(size);
  for (float& value : tied) value = std::round(value);
  for (std::size_t i = 0; i < size; ++i) peaked[i] = static_cast<float>(std::min(i, size - i));
  for_each_simd([&] {
    for (const std::vector<float>& values : {distinct, tied, peaked}) {
      std::vector<float> sorted = values;
      std::ranges::sort(sorted);
      for (const std::size_t index : {std::size_t{0}, size / 7, size / 2, size - 1})
        CHECK(nth_value(values, index) == sorted[index]);
    }
  });
}

TEST_CASE("filling and discarding bits equal as many single draws") {
  const std::size_t before = GENERATE(0, 1, 4, 7);
  const std::size_t count = GENERATE(0, 3, 4, 5, 256, 1000);
  for_each_simd([&] {
    Random single(3, Purpose::data);
    for (std::size_t i = 0; i < before; ++i) single.bits();
    Random filling = single, discarding = single;
    std::vector<std::uint32_t> expected(count), filled(count);
    for (std::uint32_t& each : expected) each = single.bits();
    filling.fill_bits(filled);
    discarding.discard(count);
    CHECK(filled == expected);
    const std::uint32_t next = single.bits();
    CHECK(filling.bits() == next);
    CHECK(discarding.bits() == next);
  });
}
