#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "brood/core/vectors.hpp"

namespace brood {
namespace {

thread_local const hwy::Sorter sorter;

}  // namespace

void sort_values(std::span<float> values) {
  sorter(values.data(), values.size(), hwy::SortAscending());
}

void rank_losses(std::span<const float> losses, std::span<Index> order) {
  // One integer holds the loss and the index, so a plain vector sort applies the whole rule.
  thread_local std::vector<std::uint64_t> kept_keys;
  kept_keys.resize(losses.size());
  const std::span<std::uint64_t> keys = kept_keys;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const auto bits = std::bit_cast<std::uint32_t>(losses[i] + 0.0F);  // -0 equals 0
    const std::uint32_t ascending = bits ^ (-(bits >> 31) | 1U << 31);
    keys[i] = std::uint64_t{std::isnan(losses[i]) ? ~0U : ascending} << 32 | i;
  }
  sorter(keys.data(), keys.size(), hwy::SortAscending());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = static_cast<Index>(keys[i]);
}

}  // namespace brood
