#include "brood/network/side_by_side.hpp"

#include "brood/core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "brood/network/side_by_side.cpp"
#include <hwy/foreach_target.h>

#include "brood/network/forward-inl.hpp"
#include "brood/network/losses-inl.hpp"
#include "brood/network/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {
namespace {

/// A tile of `count` rows from `first` on, in which each row fills a vector.
HWY_INLINE Tiles::Tile repeat_rows(const Tiles& tiles, std::size_t first, std::size_t count,
                                   float* to) {
  const Tiles::Tile tile = tiles[first / Tiles::tile_rows];
  const float* from = tile.inputs + (first - tile.first_row);
  const std::size_t width = count * lanes;
  for (std::size_t k = 0; k < tiles.columns(); ++k) {
    BROOD_UNROLL
    for (std::size_t r = 0; r < widest_block; ++r)
      if (r < count) store(splat(from[k * tile.width + r]), to + k * width + r * lanes);
  }
  return {0, width, width, to, to + tiles.inputs() * width};
}

/// Writes a vector for each gene, with child `first` + n in lane n, as LowRankChildren::write
/// would. `factors` has room for a vector of each factor of a child.
void write_lanes(const LowRankChildren& children, std::size_t first, std::size_t count,
                 float* factors, float* genes) {
  const Matrix& inputs = children.input_factors();
  const Matrix& neurons = children.neuron_factors();
  const std::size_t rank = children.rank();
  const float* base = children.base.data();
  const float* direction = children.direction.empty() ? nullptr : children.direction.data();
  const Vec reach = direction == nullptr ? splat(0) : load_some(&children.reaches[first], count);
  for (std::size_t k = 0; k < rank; ++k) {
    float* a = factors;
    float* b = factors + inputs.columns() * lanes;
    transpose_lanes(
        [&](std::size_t n) {
          return inputs[(first + n) / children.family_size() * rank + k].data();
        },
        count, inputs.columns() - (line_floats - 1), a, lanes);
    transpose_lanes([&](std::size_t n) { return neurons[(first + n) * rank + k].data(); }, count,
                    neurons.columns(), b, lanes);
    const auto add_noise = [&](const auto& before) BROOD_INLINED {
      std::size_t gene = 0;
      for (const Layer& layer : children.layout().layers) {
        const std::size_t size = layer.neuron_size();
        for (std::size_t left = layer.neurons; left > 0; --left, b += lanes) {
          const Vec own = load(b);
          for (std::size_t i = 0; i < size; ++i, ++gene)
            store(fma(own, load(a + i * lanes), before(gene)), genes + gene * lanes);
        }
        a += size * lanes;
      }
    };
    if (k > 0)
      add_noise([&](std::size_t gene) BROOD_INLINED { return load(genes + gene * lanes); });
    else if (direction == nullptr)
      add_noise([&](std::size_t gene) BROOD_INLINED { return splat(base[gene]); });
    else
      add_noise([&](std::size_t gene) BROOD_INLINED {
        return fma(reach, splat(direction[gene]), splat(base[gene]));
      });
  }
}

/// This thread's room for a vector of each gene, and then for a tile or for `more` vectors.
float* lane_memory(const Layout& layout, const Tiles& tiles, std::size_t more = 0) {
  thread_local Floats kept;
  kept.resize((layout.size() + std::max(more, tiles.columns() * widest_block)) * lanes);
  return kept.data();
}

/// `memory` is lane_memory(), and starts with the group's genes.
void score_lanes(const Layout& layout, const Tiles& tiles, std::span<LossRequest> group,
                 float* memory) {
  const LayerScratch scratch = layer_scratch(layout);
  HWY_ALIGN float losses[widest_block * lanes];
  Vec slots[line_floats];  // Slots, with a vector for each slot
  BROOD_UNROLL
  for (Vec& slot : slots) slot = splat(0);

  const bool wants_cases =
      std::ranges::any_of(group, [](const LossRequest& each) { return !each.cases.empty(); });
  static_assert(Tiles::tile_rows % widest_block == 0);
  for (std::size_t first = 0; first < tiles.rows(); first += widest_block) {
    const std::size_t count = std::min(widest_block, tiles.rows() - first);
    const Tiles::Tile tile = repeat_rows(tiles, first, count, memory + layout.size() * lanes);
    row_losses(
        layout,
        forward(layout, memory, tile.inputs, tile.rows, tile.width, scratch, Weights::by_lane),
        tile, losses);
    for (std::size_t r = 0; r < count; ++r) {
      Vec& slot = slots[(first + r) % line_floats];
      slot = slot + load(losses + r * lanes);
    }
    for (std::size_t n = 0; wants_cases && n < group.size(); ++n)
      for (std::size_t r = 0; !group[n].cases.empty() && r < count; ++r)
        group[n].cases[first + r] = losses[r * lanes + n];
  }

  store(add_halves(slots), losses);
  for (std::size_t n = 0; n < group.size(); ++n)
    group[n].loss = static_cast<float>(losses[n] / static_cast<double>(tiles.rows()));
}

}  // namespace

std::size_t vector_lanes() { return lanes; }

void score_groups(const Layout& layout, const Tiles& tiles, std::span<LossRequest> requests) {
  float* memory = lane_memory(layout, tiles);
  for (std::size_t first = 0; first < requests.size(); first += lanes) {
    const std::span group = requests.subspan(first, std::min(lanes, requests.size() - first));
    transpose_lanes([&](std::size_t n) { return group[n].genes.data(); }, group.size(),
                    layout.size(), memory, lanes);
    score_lanes(layout, tiles, group, memory);
  }
}

void score_low_rank_group(const LowRankChildren& children, const Tiles& tiles, std::size_t first,
                          std::span<double> losses, std::span<float> cases) {
  const Layout& layout = children.layout();
  float* memory = lane_memory(layout, tiles, children.input_factors().columns() + layout.neurons());
  const std::size_t count = std::min(lanes, losses.size() - first);
  write_lanes(children, first, count, memory + layout.size() * lanes, memory);
  std::array<LossRequest, lanes> group;
  for (std::size_t n = 0; !cases.empty() && n < count; ++n)
    group[n].cases = cases.subspan((first + n) * tiles.rows(), tiles.rows());
  score_lanes(layout, tiles, std::span(group).first(count), memory);
  for (std::size_t n = 0; n < count; ++n) losses[first + n] = group[n].loss;
}

}  // namespace brood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace brood {

HWY_EXPORT(vector_lanes);
HWY_EXPORT(score_groups);
HWY_EXPORT(score_low_rank_group);

bool side_by_side_pays(const Layout& layout, std::size_t rows, std::size_t count) {
  constexpr std::size_t most_genes = 4096;  // their vectors must stay in the second-level cache
  const std::size_t genes = layout.size();
  const std::size_t lanes = HWY_DYNAMIC_DISPATCH(vector_lanes)();
  if (lanes == 1 || genes > most_genes || rows > tiles_per_sum * Tiles::tile_rows) return false;

  // Measured costs, in multiply-adds.
  constexpr std::size_t of_a_call = 6000, of_moving_a_gene = 5, of_repeating_a_value = 2;
  const auto padded = [lanes](std::size_t used) { return (used + lanes - 1) / lanes * lanes; };
  const std::size_t alone = of_a_call + padded(rows) * genes;
  const std::size_t in_a_lane = (rows + of_moving_a_gene) * genes +
                                of_repeating_a_value * rows * (layout.inputs() + layout.outputs());
  return of_a_call + padded(count) * in_a_lane < count * alone;
}

void score_side_by_side(const Layout& layout, const Tiles& tiles, std::span<LossRequest> requests) {
  HWY_DYNAMIC_DISPATCH(score_groups)(layout, tiles, requests);
}

void score_side_by_side(const LowRankChildren& children, const Tiles& tiles,
                        std::span<double> losses, std::span<float> cases, Workers workers) {
  const std::size_t lanes = HWY_DYNAMIC_DISPATCH(vector_lanes)();
  const std::size_t cost = 2 * lanes * (tiles.rows() + 1) * children.layout().size();
  workers.for_each((losses.size() + lanes - 1) / lanes, cost, [&](std::size_t group) {
    HWY_DYNAMIC_DISPATCH(score_low_rank_group)(children, tiles, group * lanes, losses, cases);
  });
}

}  // namespace brood
#endif
