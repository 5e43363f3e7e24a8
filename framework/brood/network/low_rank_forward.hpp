#pragma once

#include <span>

#include "brood/core/function_ref.hpp"
#include "brood/core/low_rank.hpp"
#include "brood/network/forward.hpp"

// Forward passes of children that are not written out. With W the base's first layer and X the
// rows, a child's sums are W X + b (a^T X): W X serves all children, and a^T X a family. Only the
// later layers are written out. The results agree with those of forward.hpp to rounding.

namespace brood {

/// The same rows for every thread that calls it, but maybe in a copy of its own.
using TilesOfThread = FunctionRef<const Tiles&()>;

/// The work of scoring one child this way, as a share of writing it out and scoring it. It follows
/// from the shapes alone, so a choice made by it is the same on every machine.
double low_rank_work(const LowRankChildren& children, std::size_t rows);

/// The mean losses of the first losses.size() children. Unless `cases` is empty, it receives the
/// loss on each row, child by child. The `upcoming` floats are fetched from memory meanwhile.
void low_rank_losses(const LowRankChildren& children, TilesOfThread tiles, std::size_t rows,
                     std::span<double> losses, std::span<float> cases, Workers workers,
                     std::span<const ConstGenes> upcoming = {});

/// Calls visit(child, tile, answers) for the first `count` children: in parallel for different
/// children, and for each child in the order of the tiles.
using AnswerVisitor = FunctionRef<void(std::size_t, const Tiles::Tile&, const TileAnswers&)>;
void low_rank_answers(const LowRankChildren& children, std::size_t count, TilesOfThread tiles,
                      std::size_t rows, AnswerVisitor visit, Workers workers);

}  // namespace brood
