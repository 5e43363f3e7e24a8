#include "brood/network/tiles.hpp"

#include "brood/core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "brood/network/tiles.cpp"
#include <hwy/foreach_target.h>

#include "brood/network/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {

/// Writes one line of the tile's rows, from `first_lane` on, column by column. `table` is
/// row-major, with `size` columns.
void transpose_line(const float* table, std::size_t size, std::span<const Index> chosen,
                    const Tiles::Tile& tile, std::size_t first_lane, float* to) {
  for (std::size_t lane = first_lane; lane < first_lane + line_floats; lane += lanes) {
    const auto row = [&, first = tile.first_row + lane](std::size_t n) {
      return table + (chosen.empty() ? first + n : chosen[first + n]) * size;
    };
    transpose_lanes(row, tile.rows - std::min(lane, tile.rows), size, to + lane, tile.width);
  }
}

}  // namespace brood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace brood {

HWY_EXPORT(transpose_line);

void Tiles::assign(std::span<const float> inputs, std::span<const float> targets,
                   std::span<const Index> chosen, Workers workers) {
  rows_ = chosen.empty() ? inputs.size() / inputs_ : chosen.size();
  values_.resize(round_up_to_line(rows_) * columns());
  workers.for_each(round_up_to_line(rows_) / line_floats,
                   costs::memory_read * line_floats * columns(), [&](std::size_t line) {
                     const Tile tile = (*this)[line * line_floats / tile_rows];
                     const std::size_t lane = line * line_floats % tile_rows;
                     float* to = &values_[tile.first_row * columns()];
                     HWY_DYNAMIC_DISPATCH(transpose_line)
                     (inputs.data(), inputs_, chosen, tile, lane, to);
                     HWY_DYNAMIC_DISPATCH(transpose_line)
                     (targets.data(), targets_, chosen, tile, lane, to + inputs_ * tile.width);
                   });
}

}  // namespace brood
#endif
