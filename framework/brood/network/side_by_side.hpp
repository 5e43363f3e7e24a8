#pragma once

#include <cstddef>
#include <span>

#include "brood/core/layout.hpp"
#include "brood/core/loss_request.hpp"
#include "brood/core/low_rank.hpp"
#include "brood/network/tiles.hpp"

// Small networks on few rows, with one network in each vector lane. No lane is spent on padding,
// and the networks share every call's fixed cost.

namespace brood {

/// Whether `count` networks are scored sooner side by side than one by one.
bool side_by_side_pays(const Layout& layout, std::size_t rows, std::size_t count);

/// Gives each request the loss and the cases of mean_loss, bit for bit.
/// The rows must fit in tiles_per_sum tiles.
void score_side_by_side(const Layout& layout, const Tiles& tiles, std::span<LossRequest> requests);
/// The same for the first losses.size() children, whose genes go from their factors straight into
/// the lanes. Unless `cases` is empty, it receives the loss on each row, child by child.
void score_side_by_side(const LowRankChildren& children, const Tiles& tiles,
                        std::span<double> losses, std::span<float> cases, Workers workers);

}  // namespace brood
