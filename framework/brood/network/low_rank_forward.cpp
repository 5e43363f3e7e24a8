#include "brood/network/low_rank_forward.hpp"

#include "brood/core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "brood/network/low_rank_forward.cpp"
#include <hwy/foreach_target.h>

#include "brood/core/activation-inl.hpp"
#include "brood/core/heartbeat.hpp"
#include "brood/network/forward-inl.hpp"
#include "brood/network/losses-inl.hpp"
#include "brood/network/relu_output-inl.hpp"

#ifndef BROOD_LOW_RANK_FORWARD_TYPES
#define BROOD_LOW_RANK_FORWARD_TYPES
namespace brood {
namespace {

/// Some tiles, and the first layer's products with them that the children share.
struct Round {
  const LowRankChildren& children;
  TilesOfThread tiles;
  std::size_t rows;
  const Layout& later_layers;  ///< As a network of their own; it has none if there are none.
  std::size_t first_tile = 0, end_tile = 0;
  /// For each tile, a row of sums for each neuron of the base, then for each of the direction, and
  /// then for each row of input factors.
  float* shared;
  std::size_t shared_rows;

  // Either `visit`, or the other two.
  double* totals;
  std::span<float> cases;
  const AnswerVisitor* visit;

  std::size_t threads;
  std::span<const ConstGenes> upcoming;  ///< The next batch's rows, to be prefetched.

  float* shared_sums(std::size_t tile) const {
    return shared + (tile - first_tile) * shared_rows * Tiles::tile_rows;
  }
};

}  // namespace
}  // namespace brood
#endif

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {
namespace {

/// Spreads the fetching of the upcoming floats over each thread's passes of the first round.
class Prefetcher {
 public:
  Prefetcher(const Round& round, std::size_t first_child) : rows_(round.upcoming) {
    if (rows_.empty() || round.first_tile > 0) return;
    lines_in_row_ = rows_.front().size() / line_floats + 1;
    const std::size_t lines = rows_.size() * lines_in_row_;
    share_ = lines * round.threads / (round.children.size() * round.end_tile) + 1;
    const std::size_t first_line = first_child * round.end_tile * share_ % lines;
    row_ = first_line / lines_in_row_, line_ = first_line % lines_in_row_;
  }

  HWY_INLINE void fetch_share() {
    for (std::size_t left = share_; left > 0 && row_ < rows_.size(); --left) {
      __builtin_prefetch(&rows_[row_][std::min(line_ * line_floats, rows_[row_].size() - 1)], 0, 2);
      if (++line_ == lines_in_row_) line_ = 0, ++row_;
    }
  }

 private:
  std::span<const ConstGenes> rows_;
  std::size_t lines_in_row_ = 1, share_ = 0, row_ = 0, line_ = 0;
};

/// The outputs of one child, whose later layers are `genes`. `along` is its family's a^T X.
HWY_INLINE const float* forward_child(const Round& round, std::size_t child, const float* genes,
                                      const Tiles::Tile& tile, const float* sums,
                                      const float* along, LayerScratch scratch) {
  const LowRankChildren& children = round.children;
  const Layer& first = children.layout().layers.front();
  const std::size_t size = first.neurons * tile.width;
  const std::size_t columns = (tile.rows + lanes - 1) / lanes * lanes;
  const float* factors = children.neuron_factors()[child * children.rank()].data();
  const bool has_direction = !children.direction.empty();
  const float reach = has_direction ? children.reaches[child] : 0;
  const std::vector<Layer>& later = round.later_layers.layers;
  if (later.size() == 1 && later.front().neurons <= most_fused_outputs &&
      first.activation == Activation::relu && children.rank() == 1) {
    relu_to_outputs({first.neurons, tile.width, sums, has_direction ? sums + size : nullptr, reach,
                     factors, along, genes, scratch.last},
                    later.front().neurons, columns);
    activate(later.front().activation, scratch.last, later.front().neurons * tile.width);
    return scratch.last;
  }

  if (has_direction) {
    for (std::size_t at = 0; at < size; at += lanes)
      store(fma(splat(reach), load(sums + size + at), load(sums + at)), scratch.next + at);
    sums = scratch.next;
  }
  multiply_all_columns({.rows = first.neurons,
                        .depth = children.rank(),
                        .columns = columns,
                        .a = factors,
                        .a_row = 1,
                        .a_step = children.neuron_factors().stride(),
                        .b = along,
                        .b_step = tile.width,
                        .c = scratch.last,
                        .c_row = tile.width,
                        .start = sums,
                        .start_row = tile.width,
                        .broadcast_start = false,
                        .activation = first.activation});
  if (later.empty()) return scratch.last;
  return forward(round.later_layers, genes, scratch.last, tile.rows, tile.width, scratch);
}

}  // namespace

void score_children(const Round& round, std::size_t begin, std::size_t end) {
  const LowRankChildren& children = round.children;
  const Layout& layout = children.layout();
  const LayerScratch scratch = layer_scratch(layout);
  // Two sets of genes, so that one child's are written while the child before is being scored.
  thread_local Floats kept;
  const std::size_t size = layout.size() - layout.layers.front().size();
  if (kept.size() < 2 * round_up_to_line(size)) kept.resize(2 * round_up_to_line(size));
  Genes genes(kept.data(), size);
  Genes next_genes(kept.data() + round_up_to_line(size), size);
  if (size > 0) children.write(begin, next_genes, 1);

  const std::size_t first_along = round.shared_rows - children.input_factors().rows();
  const Tiles& tiles = round.tiles();
  TileAnswers answers;
  Prefetcher prefetcher(round, begin);
  for (std::size_t child = begin; child < end; ++child) {
    std::swap(genes, next_genes);
    if (size > 0 && child + 1 < end) children.write(child + 1, next_genes, 1);
    const std::size_t along = first_along + child / children.family_size() * children.rank();
    Slots slots;
    for (std::size_t index = round.first_tile; index < round.end_tile; ++index) {
      const Tiles::Tile tile = tiles[index];
      const float* sums = round.shared_sums(index);
      prefetcher.fetch_share();
      answers.outputs =
          forward_child(round, child, genes.data(), tile, sums, sums + along * tile.width, scratch);
      row_losses<Exponential::quick>(layout, answers.outputs, tile, answers.losses);
      if (round.visit != nullptr) {
        largest_outputs(layout, answers.outputs, tile, answers.classes);
        (*round.visit)(child, tile, answers);
        continue;
      }
      add_to_slots(answers.losses, tile.rows, slots);
      if (!round.cases.empty())
        std::copy_n(answers.losses, tile.rows, &round.cases[child * round.rows + tile.first_row]);
    }
    if (round.visit == nullptr) round.totals[child] += slots.total();
  }
}

}  // namespace brood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace brood {

HWY_EXPORT(score_children);

namespace {

/// What a forward pass spends on one row beside its weights: on activations, stores and the loss.
std::size_t row_overhead(const Layout& layout) {
  std::size_t cost = 0;
  for (const Layer& layer : layout.layers) {
    const bool is_curved = layer.activation == Activation::tanh ||
                           layer.activation == Activation::sigmoid ||
                           layer.activation == Activation::softmax;
    cost += layer.neurons * (is_curved ? 11 : 2);
  }
  return cost;
}

/// See Round::shared.
std::size_t shared_rows_of(const LowRankChildren& children) {
  const std::size_t neurons = children.layout().layers.front().neurons;
  return neurons * (children.direction.empty() ? 1 : 2) + children.input_factors().rows();
}

/// Roughly the multiply-adds of one child on one row, after the shared products.
std::size_t own_cost(const LowRankChildren& children) {
  const Layout& layout = children.layout();
  const Layer& first = layout.layers.front();
  const std::size_t passes = children.rank() + (children.direction.empty() ? 0 : 2);
  return first.neurons * passes + layout.size() - first.size() + row_overhead(layout);
}

void share_sums(const Round& round, Workers workers) {
  const LowRankChildren& children = round.children;
  const Layer& layer = children.layout().layers.front();
  const Matrix& factors = children.input_factors();
  struct Part {
    const float* genes;
    std::size_t step, rows;
  };
  const std::array<Part, 3> parts{{{children.base.data(), layer.neuron_size(), layer.neurons},
                                   {children.direction.data(), layer.neuron_size(),
                                    children.direction.empty() ? 0 : layer.neurons},
                                   {factors[0].data(), factors.stride(), factors.rows()}}};

  const std::size_t block = workers.threads == 1                       ? 64
                            : round.shared_rows < 32 * workers.threads ? 8
                                                                       : 16;
  const auto blocks_of = [block](const Part& part) { return (part.rows + block - 1) / block; };
  const std::size_t tiles = round.end_tile - round.first_tile;
  const std::size_t blocks = blocks_of(parts[0]) + blocks_of(parts[1]) + blocks_of(parts[2]);
  const std::size_t cost = block * layer.neuron_size() * std::min(round.rows, Tiles::tile_rows);
  workers.for_each(blocks * tiles, cost, [&](std::size_t item) {
    // One thread keeps a tile in its cache; several keep their own families.
    const bool by_tile = workers.threads == 1;
    std::size_t index = by_tile ? item % blocks : item / tiles;
    std::size_t row = 0;
    const Part* part = parts.data();
    for (; index >= blocks_of(*part); ++part) index -= blocks_of(*part), row += part->rows;
    const std::size_t tile_index = round.first_tile + (by_tile ? item / blocks : item % tiles);
    const Tiles::Tile tile = round.tiles()[tile_index];
    const float* genes = part->genes + index * block * part->step;
    compute({.rows = std::min(block, part->rows - index * block),
             .depth = layer.inputs,
             .columns = tile.width,
             .a = genes,
             .a_row = part->step,
             .a_step = 1,
             .b = tile.inputs,
             .b_step = tile.width,
             .c = round.shared_sums(tile_index) + (row + index * block) * tile.width,
             .c_row = tile.width,
             .start = genes + layer.inputs,
             .start_row = part->step});
  });
}

void score_in_rounds(const LowRankChildren& children, std::size_t count, TilesOfThread tiles,
                     std::size_t rows, double* totals, std::span<float> cases,
                     const AnswerVisitor* visit, std::span<const ConstGenes> upcoming,
                     Workers workers) {
  const std::vector<Layer>& layers = children.layout().layers;
  thread_local Layout later;
  later.layers.assign(layers.begin() + 1, layers.end());
  for (Layer& layer : later.layers) layer.offset -= layers.front().size();

  // A round's sums take at most 1.5 MB, unless those of one tile take more.
  const std::size_t shared_rows = shared_rows_of(children);
  const std::size_t tile_count = (rows + Tiles::tile_rows - 1) / Tiles::tile_rows;
  const std::size_t at_once =
      std::min(tile_count, std::clamp<std::size_t>(4096 / shared_rows, 1, tiles_per_sum));
  thread_local Floats shared;
  shared.resize(at_once * shared_rows * Tiles::tile_rows);

  Round round{.children = children,
              .tiles = tiles,
              .rows = rows,
              .later_layers = later,
              .shared = shared.data(),
              .shared_rows = shared_rows,
              .totals = totals,
              .cases = cases,
              .visit = visit,
              .threads = workers.threads,
              .upcoming = upcoming};
  while (round.end_tile < tile_count) {
    round.first_tile = round.end_tile;
    round.end_tile = std::min(tile_count, round.first_tile + at_once);
    share_sums(round, workers);
    const std::size_t columns = std::min(at_once * Tiles::tile_rows, round_up_to_line(rows));
    workers.for_each_range(count, columns * own_cost(children),
                           [&](std::size_t begin, std::size_t end) {
                             HWY_DYNAMIC_DISPATCH(score_children)(round, begin, end);
                           });
    heartbeat();
  }
}

}  // namespace

double low_rank_work(const LowRankChildren& children, std::size_t rows) {
  const Layout& layout = children.layout();
  const Layer& first = layout.layers.front();
  const double shared =
      static_cast<double>(shared_rows_of(children) * first.inputs) / children.size();
  // Writing a gene costs about as much as its part in this many rows.
  constexpr std::size_t writing = 4;
  const double cheap = (shared + own_cost(children)) * round_up_to_line(rows) +
                       static_cast<double>(writing * (layout.size() - first.size()));
  return cheap / static_cast<double>((layout.size() + row_overhead(layout)) * rows +
                                     writing * layout.size());
}

void low_rank_losses(const LowRankChildren& children, TilesOfThread tiles, std::size_t rows,
                     std::span<double> losses, std::span<float> cases, Workers workers,
                     std::span<const ConstGenes> upcoming) {
  std::ranges::fill(losses, 0);
  score_in_rounds(children, losses.size(), tiles, rows, losses.data(), cases, nullptr, upcoming,
                  workers);
  for (double& loss : losses) loss /= static_cast<double>(rows);
}

void low_rank_answers(const LowRankChildren& children, std::size_t count, TilesOfThread tiles,
                      std::size_t rows, AnswerVisitor visit, Workers workers) {
  score_in_rounds(children, count, tiles, rows, nullptr, {}, &visit, {}, workers);
}

}  // namespace brood
#endif
