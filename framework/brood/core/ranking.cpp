// Sorting, ranking and order statistics.

#include "brood/core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "brood/core/ranking.cpp"
#include <hwy/foreach_target.h>

#include "brood/core/simd-inl.hpp"
#include "brood/core/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {

/// Sorts distinct keys by counting the lower ones. Whole lines of `keys` are read.
void sort_few(const std::int64_t* keys, std::size_t count, std::int64_t* sorted) {
  constexpr hn::ScalableTag<std::int64_t> d;
  constexpr std::size_t width = hn::MaxLanes(d);
  for (std::size_t first = 0; first < count; first += width) {
    const auto own = hn::LoadU(d, keys + first);
    auto lower = hn::Zero(d);
    for (std::size_t i = 0; i < count; ++i)
      lower = lower - hn::VecFromMask(d, hn::Set(d, keys[i]) < own);
    std::int64_t places[width];
    hn::StoreU(lower, d, places);
    for (std::size_t i = 0; i < std::min(width, count - first); ++i)
      sorted[places[i]] = keys[first + i];
  }
}

float least_value(std::span<const float> values) {
  Vec least = splat(values.back());
  std::size_t at = 0;
  for (; at + lanes <= values.size(); at += lanes) least = hn::Min(least, load(&values[at]));
  for (; at < values.size(); ++at) least = hn::Min(least, splat(values[at]));
  return hn::GetLane(hn::MinOfLanes(tag, least));
}

/// Quickselect (Hoare, 1961). Both buffers have room for a vector more than the values.
float select_value(std::span<const float> values, std::size_t index, float* lower, float* higher) {
  for (int round = 0; round < 64; ++round) {
    const float a = values.front(), b = values[values.size() / 2], c = values.back();
    const Vec pivot =
        hn::Max(hn::Min(splat(a), splat(b)), hn::Min(hn::Max(splat(a), splat(b)), splat(c)));
    std::size_t below = 0;
    std::size_t above = 0;
    const auto deal = [&](Vec x) BROOD_INLINED {  // no store overtakes the loads
      store(hn::Compress(x, x < pivot), lower + below), below += hn::CountTrue(tag, x < pivot);
      store(hn::Compress(x, x > pivot), higher + above), above += hn::CountTrue(tag, x > pivot);
    };
    std::size_t at = 0;
    for (; at + lanes < values.size(); at += lanes) deal(load(&values[at]));
    const std::size_t left = values.size() - at;
    deal(hn::IfThenElse(hn::FirstN(tag, left), load_some(&values[at], left), pivot));

    const std::size_t others = values.size() - above;
    if (index >= below && index < others) return hn::GetLane(pivot);
    values = index < below ? Genes(lower, below) : Genes(higher, above);
    if (index >= others) index -= others;
  }
  std::memmove(lower, values.data(), values.size_bytes());  // the pivots have been unlucky
  sort_values({lower, values.size()});
  return lower[index];
}

}  // namespace brood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include <hwy/contrib/sort/vqsort.h>

#include <bit>

namespace brood {
namespace {

thread_local const hwy::Sorter sorter;

}  // namespace

HWY_EXPORT(sort_few);
HWY_EXPORT(least_value);
HWY_EXPORT(select_value);

void sort_values(std::span<float> values) {
  sorter(values.data(), values.size(), hwy::SortAscending());
}

float nth_value(std::span<const float> values, std::size_t index) {
  if (index == 0) return HWY_DYNAMIC_DISPATCH(least_value)(values);
  thread_local Floats kept;
  const std::size_t room = values.size() + line_floats;
  kept.resize(2 * room);
  return HWY_DYNAMIC_DISPATCH(select_value)(values, index, kept.data(), kept.data() + room);
}

namespace {

/// Ranks the losses as they are when rounded to floats.
template <class Loss>
void rank_rounded(std::span<const Loss> losses, std::span<Index> order) {
  // The library's sort asks the system for a seed on every call, which takes longer than this many.
  constexpr std::size_t few = 64;
  const std::size_t count = losses.size();
  thread_local std::vector<std::int64_t> kept;
  kept.resize(count + 2 * few);
  std::int64_t* keys = kept.data();

  // One integer holds the loss and the index, so a plain sort applies the whole rule.
  for (std::size_t i = 0; i < count; ++i) {
    const auto bits =
        std::bit_cast<std::int32_t>(static_cast<float>(losses[i]) + 0.0F);  // -0 equals 0
    const std::int64_t ascending =
        std::isnan(losses[i]) ? INT32_MAX : bits ^ (bits >> 31 & INT32_MAX);
    keys[i] = ascending << 32 | static_cast<std::int64_t>(i);
  }
  if (count > few) {
    sorter(keys, count, hwy::SortAscending());
  } else {
    HWY_DYNAMIC_DISPATCH(sort_few)(keys, count, keys + few);
    keys += few;
  }
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = static_cast<Index>(keys[i]);
}

}  // namespace

void rank_losses(std::span<const float> losses, std::span<Index> order) {
  rank_rounded(losses, order);
}

/// Rounding keeps the order, so only losses that round to one float can be left out of place.
void rank_losses(std::span<const double> losses, std::span<Index> order) {
  rank_rounded(losses, order);
  const auto loss = [losses](Index i) { return losses[i]; };
  if (std::ranges::is_sorted(order, std::less(), loss)) return;
  std::ranges::sort(order, [losses](Index a, Index b) {
    return better(losses[a], losses[b]) || (a < b && !better(losses[b], losses[a]));
  });
}

}  // namespace brood
#endif
