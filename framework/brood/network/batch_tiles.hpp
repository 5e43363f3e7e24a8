#pragma once

#include <cstdint>
#include <vector>

#include "brood/network/tiles.hpp"

namespace brood {

/// The tiles of a batch that changes in every generation. Each thread lays out a small batch for
/// itself, when it first needs it: that is quicker than reading what another core has just written.
class BatchTiles {
 public:
  BatchTiles(std::size_t inputs, std::size_t targets) : shared_(inputs, targets) {}

  /// As Tiles::assign. The arrays must stay as they are until the next call.
  void assign(std::span<const float> inputs, std::span<const float> targets,
              std::span<const Index> chosen, Workers workers) {
    constexpr std::size_t most_copied_floats = 200'000;
    inputs_ = inputs, targets_ = targets, chosen_ = chosen, workers_ = workers;
    ++number_;
    is_copied_ = workers.threads > 1 && chosen.size() * shared_.columns() <= most_copied_floats;
    if (!is_copied_) return shared_.assign(inputs, targets, chosen, workers);
    if (copies_.size() != workers.threads)
      copies_.assign(workers.threads, {{shared_.inputs(), shared_.columns() - shared_.inputs()}});
  }

  /// May be called in parallel.
  const Tiles& of_this_thread() const {
    if (!is_copied_) return shared_;
    Copy& copy = copies_[workers_.current()];
    if (copy.number != number_)
      copy.tiles.assign(inputs_, targets_, chosen_), copy.number = number_;
    return copy.tiles;
  }

 private:
  struct alignas(128) Copy {
    Tiles tiles;
    std::uint64_t number = 0;
  };

  Tiles shared_;
  mutable std::vector<Copy> copies_;
  std::span<const float> inputs_, targets_;
  std::span<const Index> chosen_;
  Workers workers_;
  std::uint64_t number_ = 0;
  bool is_copied_ = false;
};

}  // namespace brood
