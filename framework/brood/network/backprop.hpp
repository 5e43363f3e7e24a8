#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "brood/core/archive.hpp"
#include "brood/core/dataset.hpp"
#include "brood/core/descent.hpp"
#include "brood/core/random.hpp"
#include "brood/core/workers.hpp"

namespace brood {

/// One network arranged for backpropagation, where a vector lane is a neuron: each panel's weights
/// lie input by input, padded to whole vectors, with the biases as the last row. That serves a
/// batch of one as well as a batch of thousands, and needs no sums across lanes for the gradient.
struct Backprop {
  /// Rows that pass through at once; a larger batch adds up its gradient over several passes.
  static constexpr std::size_t most_rows = 64;

  /// Some of a stage's neurons, whose weights lie together.
  struct Panel {
    std::size_t first;    ///< Its first neuron.
    std::size_t width;    ///< Neurons, padded.
    std::size_t weights;  ///< Offset in `weights`, `gradient` and the moments.
  };

  struct Stage {
    Layer layer;
    std::size_t width;    ///< Neurons, padded.
    std::size_t weights;  ///< That of the first panel.
    std::size_t values;   ///< Offset in `activated`, `masks`, `dropped` and `deltas`.

    /// Threads share a wide stage by panels, so that no two write near each other.
    std::size_t panels() const { return std::max<std::size_t>(width / 64, 1); }
    Panel panel(std::size_t index) const {
      if (panels() == 1) return {0, width, weights};
      const std::size_t first = round_up_to_line(width * index / panels());
      return {first, round_up_to_line(width * (index + 1) / panels()) - first,
              weights + first * layer.neuron_size()};
    }
  };

  /// Takes a genome and zeroes the gradient. Allocates only if the network is larger than before.
  void load(const Layout& layout, ConstGenes genes);
  /// Makes the steps follow these settings, from zero moments.
  void start_descent(const DescentSettings& descent);
  /// Turns `weights` or `gradient` back into a genome.
  void unpack(const Floats& packed, Genes genes) const;

  /// Saves or restores the weights and the moments.
  void archive(Archive& archive);

  /// Adds the gradient of the chosen rows' summed loss, and returns that sum.
  double accumulate(const Rows& rows, std::span<const Index> chosen);
  /// Adds the gradient of one output (its logit, under softmax) summed over the chosen rows.
  void accumulate_output(const Rows& rows, std::span<const Index> chosen, std::size_t output);
  /// One step for each batch of `order`.
  void descend(const Rows& rows, std::span<const Index> order);

  /// The outputs for one input; probabilities under softmax.
  std::span<const float> forward(std::span<const float> input);
  /// Adds the gradient that follows from a derivative by the last forward()'s outputs.
  void backward(std::span<const float> output_gradient);
  /// Takes one step along `scale` times the gradient, and zeroes it.
  void step(float scale);

  std::vector<Stage> stages;
  Floats weights, gradient, first_moment, second_moment;
  Floats inputs, activated, masks, dropped, deltas, transposed, block;
  DescentSettings settings;
  Workers workers;
  double beta1_power = 1;
  double beta2_power = 1;
  Random dropout_random{0, Purpose::dropout};
};

}  // namespace brood
