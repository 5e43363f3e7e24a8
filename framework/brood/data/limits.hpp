#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "brood/data/records.hpp"
#include "brood/system/machine.hpp"

namespace brood {

/// Refuses a table as soon as it is known to be too large.
class TableLimit {
 public:
  explicit TableLimit(const RecordReader& reader) : reader_(reader) {}

  void check(std::size_t line, double rows, double columns, double other_bytes = 0) const {
    const double bytes = rows * columns * bytes_per_cell + other_bytes;
    if (rows * columns <= most_cells && bytes <= memory_) return;
    reader_.refuse(
        line,
        fmt::format("{:.0f} rows of {:.0f} columns {}", rows, columns,
                    rows * columns > most_cells
                        ? "are more than 2 billion cells, which is the limit"
                        : fmt::format("need more than the {:.2g} GB of memory that brood may use",
                                      memory_ / 1e9)));
  }

  std::size_t most_rows(std::size_t columns) const {
    return static_cast<std::size_t>(std::min(most_cells, memory_ / bytes_per_cell) /
                                    (columns + 1.0));
  }

 private:
  static constexpr double most_cells = 2e9;
  static constexpr double bytes_per_cell = 16;  // a double, and a float twice while training
  const RecordReader& reader_;
  double memory_ = usable_memory();
};

}  // namespace brood
