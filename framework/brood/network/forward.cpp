#include "brood/network/forward.hpp"

#include "brood/core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "brood/network/forward.cpp"
#include <hwy/foreach_target.h>

#include "brood/network/forward-inl.hpp"
#include "brood/network/losses-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {

namespace {

HWY_NOINLINE const float* run_tile(const Layout& layout, const float* genes,
                                   const Tiles::Tile& tile, const LayerScratch& scratch,
                                   float* losses) {
  const float* outputs = forward(layout, genes, tile.inputs, tile.rows, tile.width, scratch);
  if (losses != nullptr) row_losses(layout, outputs, tile, losses);
  return outputs;
}

}  // namespace

/// The sum of the losses in tiles_per_sum tiles from `first` on.
float sum_losses(const Layout& layout, const LossRequest& network, const Tiles& tiles,
                 std::size_t first, Workers workers) {
  HWY_ALIGN float losses[tiles_per_sum * Tiles::tile_rows];
  const std::size_t count = std::min(tiles_per_sum, tiles.size() - first);
  const LayerScratch own = layer_scratch(layout);
  workers.for_each(count, Tiles::tile_rows * layout.size(), [&](std::size_t i) HWY_ATTR {
    run_tile(layout, network.genes.data(), tiles[first + i],
             workers.threads == 1 ? own : layer_scratch(layout), losses + i * Tiles::tile_rows);
  });

  const std::size_t first_row = first * Tiles::tile_rows;
  const std::size_t rows = std::min(std::size(losses), tiles.rows() - first_row);
  if (!network.cases.empty()) std::copy_n(losses, rows, &network.cases[first_row]);
  Slots slots;
  add_to_slots(losses, rows, slots);
  return slots.total();
}

void answer_tile(const Layout& layout, const float* genes, const Tiles::Tile& tile,
                 TileAnswers& answers) {
  answers.outputs = run_tile(layout, genes, tile, layer_scratch(layout), answers.losses);
  largest_outputs(layout, answers.outputs, tile, answers.classes);
}

void run_layer(const Layer& layer, const float* genes, const float* in, float* out,
               std::size_t width) {
  forward_layer(layer, genes, in, out, width, width);
}

void predict_tile(const Layout& layout, const float* genes, const Tiles::Tile& tile, float* rows) {
  const Layer& last = layout.layers.back();
  const float* outputs = run_tile(layout, genes, tile, layer_scratch(layout), nullptr);
  for (std::size_t at = 0; at < tile.rows; at += lanes) {
    const auto output = [&](std::size_t k) HWY_ATTR { return load(outputs + k * tile.width + at); };
    const bool softmax = last.activation == Activation::softmax;
    Vec top = output(0);
    Vec total = splat(0);
    for (std::size_t k = 1; softmax && k < last.neurons; ++k) top = at_least(top, output(k));
    for (std::size_t k = 0; softmax && k < last.neurons; ++k) total = total + exp(output(k) - top);
    for (std::size_t k = 0; k < last.neurons; ++k) {
      float values[lanes];
      store(softmax ? exp(output(k) - top) / total : output(k), values);
      for (std::size_t i = 0; i < std::min(lanes, tile.rows - at); ++i)
        rows[(at + i) * last.neurons + k] = values[i];
    }
  }
}

}  // namespace brood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace brood {

namespace {

std::size_t stretches_of(const Tiles& tiles) {
  return (tiles.size() + tiles_per_sum - 1) / tiles_per_sum;
}

bool has_stretches_for(const Tiles& tiles, Workers workers) {
  return stretches_of(tiles) >= 4 * workers.threads;
}

}  // namespace

HWY_EXPORT(sum_losses);
HWY_EXPORT(answer_tile);
HWY_EXPORT(run_layer);
HWY_EXPORT(predict_tile);

LayerScratch layer_scratch(const Layout& layout) {
  thread_local Floats kept;
  Floats& buffer = kept;
  std::size_t widest = 0;
  for (const Layer& layer : layout.layers) widest = std::max(widest, layer.neurons);
  const std::size_t few_rows = widest * Tiles::tile_rows;
  const std::size_t half = few_rows + round_up_to_line(widest) * 4;
  if (buffer.size() < 2 * half) buffer.resize(2 * half);
  return {buffer.data(), buffer.data() + half, few_rows};
}

void mean_losses(const Layout& layout, const Tiles& tiles, std::span<LossRequest> requests,
                 Workers workers) {
  const std::size_t count = requests.size();
  const std::size_t stretches = stretches_of(tiles);
  thread_local std::vector<float> kept;
  std::vector<float>& sums = kept;
  sums.resize(stretches * count);

  // Threads share the stretches if there are enough of them, and otherwise the tiles of each.
  Workers outer = helpers_for_pass(layout, tiles, workers, count);
  Workers inner;
  if (!has_stretches_for(tiles, outer)) std::swap(outer, inner);
  outer.for_each(stretches, count * tiles_per_sum * Tiles::tile_rows * layout.size(),
                 [&](std::size_t i) {
                   for (std::size_t n = 0; n < count; ++n)
                     sums[i * count + n] = HWY_DYNAMIC_DISPATCH(sum_losses)(
                         layout, requests[n], tiles, i * tiles_per_sum, inner);
                 });

  for (std::size_t n = 0; n < count; ++n) {
    double total = 0;
    for (std::size_t i = 0; i < stretches; ++i) total += sums[i * count + n];
    requests[n].loss = static_cast<float>(total / static_cast<double>(tiles.rows()));
  }
}

bool sharing_rows_pays(const Tiles& tiles, std::size_t count, Workers workers) {
  constexpr std::size_t floats_in_cache = 1'000'000;
  const bool keeps_threads_busy = count >= largest_group || has_stretches_for(tiles, workers);
  return tiles.rows() * tiles.columns() > floats_in_cache && stretches_of(tiles) > 2 &&
         keeps_threads_busy;
}

void answer(const Layout& layout, ConstGenes genes, const Tiles::Tile& tile, TileAnswers& answers) {
  HWY_DYNAMIC_DISPATCH(answer_tile)(layout, genes.data(), tile, answers);
}

void record_activations(const Layout& layout, ConstGenes genes, const Tiles& tiles,
                        std::size_t rows, std::span<float> out) {
  LayerScratch scratch = layer_scratch(layout);
  for (std::size_t first = 0; first < rows; first += Tiles::tile_rows) {
    const Tiles::Tile tile = tiles[first / Tiles::tile_rows];
    const float* in = tile.inputs;
    std::size_t to = first;
    for (const Layer& layer : layout.layers) {
      HWY_DYNAMIC_DISPATCH(run_layer)(layer, genes.data(), in, scratch.next, tile.width);
      in = scratch.next;
      std::swap(scratch.next, scratch.last);
      for (std::size_t n = 0; n < layer.neurons; ++n, to += rows)
        std::copy_n(in + n * tile.width, std::min(tile.rows, rows - first), &out[to]);
    }
  }
}

void predict(const Layout& layout, ConstGenes genes, std::span<const float> inputs,
             std::span<float> outputs) {
  Tiles tiles(layout.inputs(), 0);
  const std::size_t rows = inputs.size() / layout.inputs();
  for (std::size_t row = 0; row < rows; row += Tiles::tile_rows) {
    const std::size_t count = std::min(Tiles::tile_rows, rows - row);
    tiles.assign(inputs.subspan(row * layout.inputs(), count * layout.inputs()), {});
    HWY_DYNAMIC_DISPATCH(predict_tile)
    (layout, genes.data(), tiles[0], &outputs[row * layout.outputs()]);
  }
}

}  // namespace brood
#endif
