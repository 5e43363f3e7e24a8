#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "brood/core/bounds.hpp"
#include "brood/core/genes.hpp"
#include "brood/core/parameters.hpp"

namespace brood {

/// `softmax` is for the output layer only, and is trained with cross-entropy; every other output
/// is trained with half the summed squared error.
enum class Activation { linear, sigmoid, tanh, relu, leaky_relu, softmax };
const std::string& name_of(Activation activation);
/// Throws InputError for an unknown name.
Activation activation_named(const std::string& name);

/// A dense layer. Its genes are one neuron after another: each neuron's weights, then its bias.
struct Layer {
  std::size_t inputs = 0;
  std::size_t neurons = 0;
  std::size_t offset = 0;  ///< Of its first gene in the genome.
  Activation activation = Activation::linear;

  std::size_t neuron_size() const { return inputs + 1; }
  std::size_t size() const { return neurons * neuron_size(); }
  template <class T>
  std::span<T> genes(std::span<T> genome) const {
    return genome.subspan(offset, size());
  }
  template <class T>
  std::span<T> neuron(std::span<T> genome, std::size_t index) const {
    return genome.subspan(offset + index * neuron_size(), neuron_size());
  }
};

/// The hidden layers and then the output layer.
struct Layout {
  std::vector<Layer> layers;
  /// False unless it is a dense network. A plain vector is one block, with a neuron for each gene.
  bool is_network = true;

  Layout() = default;
  Layout(std::size_t inputs, const std::vector<std::size_t>& hidden, std::size_t outputs,
         Activation activation, Activation output);

  std::size_t inputs() const { return layers.front().inputs; }
  std::size_t outputs() const { return layers.back().neurons; }
  std::size_t size() const { return layers.back().offset + layers.back().size(); }
  /// In all layers together.
  std::size_t neurons() const {
    std::size_t count = 0;
    for (const Layer& layer : layers) count += layer.neurons;
    return count;
  }
};

class Architecture;

/// The part of a network that the user chooses; the problem sets its inputs and outputs.
struct NetworkSettings {
  std::vector<std::size_t> hidden{16};
  std::string activation = "tanh";
  std::string init = "xavier";
  float init_range = 1;
  Spec network{"dense"};  ///< The architecture.
  std::string from{};     ///< A saved model to start from, or empty.

  // The planner adds these.
  std::shared_ptr<const Architecture> architecture{};  ///< Null stands for the dense one.
  std::size_t inputs = 0;
  std::size_t outputs = 0;

  void declare(Parameters& parameters);
  /// Of a dense network.
  Layout layout(std::size_t input_count, std::size_t output_count, Activation output) const {
    return {input_count, hidden, output_count, activation_named(activation), output};
  }
};

}  // namespace brood
