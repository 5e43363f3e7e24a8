#include "brood/network/tiles.hpp"

#include "brood/core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "brood/network/tiles.cpp"
#include <hwy/foreach_target.h>

#include "brood/network/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {

/// Writes the tile's rows of a row-major table with `size` columns, column by column.
void transpose_rows(const float* table, std::size_t size, std::span<const Index> chosen,
                    const Tiles::Tile& tile, float* to) {
  for (std::size_t lane = 0; lane < tile.width; lane += lanes) {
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

HWY_EXPORT(transpose_rows);

void Tiles::assign(std::span<const float> inputs, std::span<const float> targets,
                   std::span<const Index> chosen) {
  rows_ = chosen.empty() ? inputs.size() / inputs_ : chosen.size();
  values_.resize(round_up_to_line(rows_) * columns());
  for (std::size_t index = 0; index < size(); ++index) {
    const Tile tile = (*this)[index];
    float* to = &values_[tile.first_row * columns()];
    HWY_DYNAMIC_DISPATCH(transpose_rows)(inputs.data(), inputs_, chosen, tile, to);
    HWY_DYNAMIC_DISPATCH(transpose_rows)
    (targets.data(), targets_, chosen, tile, to + inputs_ * tile.width);
  }
}

}  // namespace brood
#endif
