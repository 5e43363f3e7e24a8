#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "brood/sweep/experiment/space.hpp"

// A sample depends on its index, the seed and the axes' names alone. So asking for more samples
// keeps the earlier ones, and methods that share an axis try the same values of it.
namespace brood::sweep {

inline constexpr std::size_t most_axes = 1000;

Point random_point(const std::vector<Axis>& axes, std::uint64_t seed, std::size_t index);

/// Sobol's sequence with a random digital shift: the first 2^k points fall one into each 2^k-th of
/// every axis.
Point sobol_point(const std::vector<Axis>& axes, std::uint64_t seed, std::size_t index);

}  // namespace brood::sweep
