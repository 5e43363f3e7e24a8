#pragma once

#include <cstddef>
#include <span>

#include "brood/core/layout.hpp"
#include "brood/core/loss_request.hpp"
#include "brood/core/workers.hpp"
#include "brood/network/tiles.hpp"

// Forward passes. All may be called in parallel, and none allocates after a thread's first call,
// except predict.

namespace brood {

/// Floats hold the summed losses of this many tiles, and a double the sum of those sums.
inline constexpr std::size_t tiles_per_sum = 16;

/// Other threads are mostly busy with networks of their own, so only a long pass asks for help.
inline Workers helpers_for_pass(const Layout& layout, const Tiles& tiles, Workers workers,
                                std::size_t networks = 1) {
  constexpr std::size_t long_pass = 16'000'000;  // multiply-adds
  return networks * tiles.rows() * layout.size() < long_pass ? Workers{} : workers;
}

/// Gives each request the mean over rows of the cross-entropy (softmax) or of half the summed
/// squared error. All of them work on a stretch of rows while it is in cache.
void mean_losses(const Layout& layout, const Tiles& tiles, std::span<LossRequest> requests,
                 Workers workers = {});
/// Whether the rows are so many that this beats one network after another, for threads that would
/// each have `count` networks.
bool sharing_rows_pays(const Tiles& tiles, std::size_t count, Workers workers);

inline float mean_loss(const Layout& layout, ConstGenes genes, const Tiles& tiles,
                       std::span<float> cases = {}, Workers workers = {}) {
  LossRequest only{genes, cases};
  mean_losses(layout, tiles, {&only, 1}, workers);
  return only.loss;
}

/// What a network makes of one tile. Valid until the thread's next forward pass.
struct TileAnswers {
  const float* outputs;  ///< [output][Tile::width]; logits under softmax.
  float losses[Tiles::tile_rows];
  float classes[Tiles::tile_rows];  ///< Under softmax: the first of the largest outputs.
};
void answer(const Layout& layout, ConstGenes genes, const Tiles::Tile& tile, TileAnswers& answers);

/// out[neuron * rows + row] for the first `rows` rows and the neurons of every layer in order.
void record_activations(const Layout& layout, ConstGenes genes, const Tiles& tiles,
                        std::size_t rows, std::span<float> out);

/// Both arrays are row-major. Under softmax the outputs are probabilities.
void predict(const Layout& layout, ConstGenes genes, std::span<const float> inputs,
             std::span<float> outputs);

/// Two buffers of this thread's, each of which holds any layer's values for a tile.
struct LayerScratch {
  float* next;
  float* last;
  std::size_t few_rows;  ///< Where in each the rows that do not fill a vector lie.
};
LayerScratch layer_scratch(const Layout& layout);

}  // namespace brood
