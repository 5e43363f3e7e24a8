#pragma once

#include <span>

#include "brood/sdk/component.hpp"

namespace brood {

/// A wrapped kind of network: it lays a genome out, and runs it. One object serves many runs.
class Architecture : public Component {
 public:
  static constexpr Kind kind = Kind::network;

  /// The genome, as blocks of neurons, for facts.inputs, facts.outputs and facts.output. The engine
  /// fills in the offsets.
  virtual Layout layout(const Facts& facts, const NetworkSettings& settings) const = 0;
  /// Optional: the floats that forward() keeps between calls. Each episode starts with zeros.
  virtual std::size_t state_size(const Layout& layout) const = 0;
  /// Runs in parallel.
  virtual void forward(const Layout& layout, ConstGenes genes, std::span<const float> input,
                       std::span<float> output, std::span<float> state) const = 0;
  /// False for the dense architecture alone, which runs on brood's own kernels.
  virtual bool has_forward() const = 0;
};

/// The genome of a run: a plain vector, or what the architecture lays out.
Layout layout_of(const NetworkSettings& settings, const Facts& facts);

namespace detail {

template <class T>
struct WrappedArchitecture final : Wrapped<Architecture, T> {
  Layout layout(const Facts& facts, const NetworkSettings& settings) const override {
    return this->self.layout(facts, settings);
  }
  std::size_t state_size([[maybe_unused]] const Layout& layout) const override {
    if constexpr (requires { &T::state_size; }) return this->self.state_size(layout);
    return 0;
  }
  void forward([[maybe_unused]] const Layout& layout, [[maybe_unused]] ConstGenes genes,
               [[maybe_unused]] std::span<const float> input,
               [[maybe_unused]] std::span<float> output,
               [[maybe_unused]] std::span<float> state) const override {
    if constexpr (requires { &T::forward; })
      this->self.forward(layout, genes, input, output, state);
  }
  bool has_forward() const override {
    return requires { &T::forward; };
  }
};

}  // namespace detail
}  // namespace brood
