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
    const float* from[lanes];
    for (std::size_t i = 0; i < lanes; ++i) {
      const std::size_t row = tile.first_row + std::min(lane + i, tile.rows - 1);
      from[i] = table + (chosen.empty() ? row : chosen[row]) * size;
    }
    const Mask real = hn::FirstN(tag, tile.rows - std::min(lane, tile.rows));
    std::size_t k = 0;
    for (; k + 4 <= size; k += 4) {
      Vec columns[4];
      load_columns(
          tag, [&](std::size_t i) { return from[i] + k; }, columns);
      BROOD_UNROLL
      for (std::size_t j = 0; j < 4; ++j)
        store(hn::IfThenElseZero(real, columns[j]), to + (k + j) * tile.width + lane);
    }
    for (; k < size; ++k)
      for (std::size_t i = 0; i < lanes; ++i)
        to[k * tile.width + lane + i] = lane + i < tile.rows ? from[i][k] : 0;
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
