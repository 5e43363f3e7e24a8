#include "brood/sweep/tuning/points.hpp"

#include <boost/random/sobol.hpp>

#include "brood/core/random.hpp"
#include "brood/system/files.hpp"

namespace brood::sweep {
namespace {

std::uint32_t random_bits(const Axis& axis, std::uint64_t seed, std::size_t index) {
  const std::uint64_t name = std::stoull(hash_bytes(axis.name), nullptr, 16);
  return Random(seed ^ name, Purpose::sampler, 0, index).bits();
}

}  // namespace

Point random_point(const std::vector<Axis>& axes, std::uint64_t seed, std::size_t index) {
  Point point;
  for (const Axis& axis : axes) point.push_back(random_bits(axis, seed, index) * 0x1p-32);
  return point;
}

Point sobol_point(const std::vector<Axis>& axes, std::uint64_t seed, std::size_t index) {
  if (axes.empty()) return {};
  boost::random::sobol_engine<std::uint32_t, 32> sequence(axes.size());
  // Boost leaves out the sequence's first point, which is all zeros.
  if (index > 0) sequence.seed(static_cast<std::uint32_t>(index - 1));
  Point point;
  for (const Axis& axis : axes)
    point.push_back(((index > 0 ? sequence() : 0) ^ random_bits(axis, seed, 0)) * 0x1p-32);
  return point;
}

}  // namespace brood::sweep
