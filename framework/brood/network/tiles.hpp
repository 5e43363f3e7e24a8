#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "brood/core/genes.hpp"
#include "brood/core/workers.hpp"

namespace brood {

/// Rows laid out for the forward kernel, where a vector lane is a row: tile after tile, and within
/// a tile each input's values, then each target's. Only the last tile is narrower.
class Tiles {
 public:
  static constexpr std::size_t tile_rows = 96;

  struct Tile {
    std::size_t first_row;
    std::size_t rows;
    std::size_t width;  ///< `rows`, padded with zeros to whole vectors.
    const float* inputs;
    const float* targets;
  };

  Tiles(std::size_t inputs, std::size_t targets) : inputs_(inputs), targets_(targets) {}

  /// Takes all rows of two row-major arrays, or those in `chosen` if it is not empty.
  void assign(std::span<const float> inputs, std::span<const float> targets,
              std::span<const Index> chosen = {}, Workers workers = {});

  std::size_t rows() const { return rows_; }
  std::size_t inputs() const { return inputs_; }
  std::size_t columns() const { return inputs_ + targets_; }
  std::size_t size() const { return (rows_ + tile_rows - 1) / tile_rows; }
  Tile operator[](std::size_t index) const {
    const std::size_t first = index * tile_rows;
    const std::size_t rows = std::min(tile_rows, rows_ - first);
    const std::size_t width = round_up_to_line(rows);
    const float* start = values_.data() + first * columns();
    return {first, rows, width, start, start + inputs_ * width};
  }

 private:
  std::size_t inputs_;
  std::size_t targets_;
  std::size_t rows_ = 0;
  Floats values_;
};

}  // namespace brood
