// Classic functions of a plain vector x in [-5, 5]^n. With z = x - optimum, each is 0 at z = 0:
//
//   sphere      sum of z_i^2
//   rosenbrock  sum over i < n of 100 ((z_i + 1)^2 - (z_{i+1} + 1))^2 + z_i^2
//   rastrigin   sum of z_i^2 + 10 (1 - cos(2 pi z_i))
//
// Each gene of the optimum is 1 to 3 away from the centre, so a search gains nothing by a pull to
// 0.

#include <array>
#include <numbers>

#include "brood/plugin.hpp"

namespace {

using namespace brood;

/// The sum of term(i) for i < count, in a fixed order that compilers turn into vectors.
template <class Term>
double sum_of(std::size_t count, const Term& term) {
  std::array<double, 8> sums{};
  std::size_t i = 0;
  for (; i + sums.size() <= count; i += sums.size())
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += term(i + k);
  for (; i < count; ++i) sums[0] += term(i);
  return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

struct ShiftedFunction {
  static constexpr bool yields_name = true;

  std::size_t dimensions = 10;
  std::size_t instance = 1;
  Floats optimum;

  void declare(Parameters& parameters) {
    parameters.add("dimensions", dimensions, {1, 1e7, true}, "genes");
    parameters.add("instance", instance, {0, 1e9}, "decides where the optimum lies");
  }
  void prepare(const Facts&) {
    optimum.resize(dimensions);
    Random(instance, Purpose::data).fill_uniform(optimum, -2, 2);
    for (float& gene : optimum) gene += std::copysign(1.0F, gene);
  }
  Bounds bounds() const { return {dimensions, -5, 5}; }
  static Facts facts() { return {.goal = 1e-8}; }

  double offset(ConstGenes x, std::size_t i) const { return double{x[i]} - optimum[i]; }
};

struct Sphere : ShiftedFunction {
  double loss(ConstGenes x) const { return squared_distance(x, optimum); }
  void gradient(ConstGenes x, Genes out) const { weighted_sum(out, {{2, x}, {-2, optimum}}); }
};

struct Rosenbrock : ShiftedFunction {
  void prepare(const Facts& facts) {
    if (dimensions < 2) throw InputError("rosenbrock needs at least 2 dimensions", "dimensions");
    ShiftedFunction::prepare(facts);
  }
  double valley(ConstGenes x, std::size_t i) const {
    return offset(x, i) * (offset(x, i) + 2) - offset(x, i + 1);
  }
  double loss(ConstGenes x) const {
    return sum_of(x.size() - 1, [&](std::size_t i) {
      return 100 * valley(x, i) * valley(x, i) + offset(x, i) * offset(x, i);
    });
  }
  void gradient(ConstGenes x, Genes out) const {
    for (std::size_t i = 0; i + 1 < x.size(); ++i) {
      out[i] += static_cast<float>(400 * valley(x, i) * (offset(x, i) + 1) + 2 * offset(x, i));
      out[i + 1] -= static_cast<float>(200 * valley(x, i));
    }
  }
};

struct Rastrigin : ShiftedFunction {
  /// sin(pi z)^2, to 1e-15, by a series that has the same bits on every machine.
  static double squared_sine(double z) {
    constexpr double rounder = 0x1.8p52;
    const double angle = std::numbers::pi * (z - ((z + rounder) - rounder));
    double series = 1;
#pragma GCC unroll 10
    for (int k = 20; k > 0; k -= 2) series = 1 - series * (angle * angle * (1.0 / (k * (k + 1))));
    return (angle * series) * (angle * series);
  }
  double loss(ConstGenes x) const {
    return sum_of(x.size(), [&](std::size_t i) {
      return offset(x, i) * offset(x, i) + 20 * squared_sine(offset(x, i));
    });
  }
  void gradient(ConstGenes x, Genes out) const {
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double z = offset(x, i);
      const double sine_of_twice = 2 * squared_sine(z + 0.25) - 1;
      out[i] = static_cast<float>(2 * z + 20 * std::numbers::pi * sine_of_twice);
    }
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Sphere>("sphere", "a plain vector: the squared distance from a point");
  registry.add<Rosenbrock>("rosenbrock", "a plain vector: a narrow, curved valley");
  registry.add<Rastrigin>("rastrigin", "a plain vector: a bowl with a grid of local minima");
}
