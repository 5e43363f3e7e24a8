#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "brood/core/genes.hpp"
#include "brood/data/column.hpp"

namespace brood {

/// Training, validation and test rows. The training rows are in random order.
using SplitRows = std::array<std::vector<Index>, 3>;

/// Deals each stratum's rows out in the proportions of `shares`, whose first is above 0. Every
/// stratum keeps a training row, and the sizes do not depend on the seed.
SplitRows split_rows(const std::vector<std::vector<Index>>& strata, std::array<double, 3> shares,
                     std::uint64_t seed);

/// Splits rows, or whole groups of them, at random within strata or else in file order.
class Splitter {
 public:
  Splitter() = default;
  /// `strata` holds the rows of each class. Rows with equal values in `group` stay together.
  Splitter(std::vector<std::vector<Index>> strata, std::array<double, 3> shares,
           const Column* group, bool ordered);

  SplitRows split(std::uint64_t seed) const;
  /// How many groups, or else rows, each part gets under any seed.
  std::array<std::size_t, 3> units() const;

 private:
  SplitRows split_units(std::uint64_t seed) const;

  std::vector<std::vector<Index>> strata_;  ///< Of groups, or else of rows.
  std::vector<std::vector<Index>> groups_;  ///< The rows of each, in order of first appearance.
  std::array<double, 3> shares_{};
  bool ordered_ = false;
};

}  // namespace brood
