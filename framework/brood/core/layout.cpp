#include "brood/core/layout.hpp"

#include <algorithm>

#include "brood/core/error.hpp"

namespace brood {
namespace {

const std::vector<std::string>& activation_names() {
  static const std::vector<std::string> names{"linear", "sigmoid",    "tanh",
                                              "relu",   "leaky_relu", "softmax"};
  return names;
}

}  // namespace

const std::string& name_of(Activation activation) {
  return activation_names()[static_cast<int>(activation)];
}

Activation activation_named(const std::string& name) {
  const auto& names = activation_names();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw InputError(unknown_name("activation", name, names));
  return static_cast<Activation>(found - names.begin());
}

Layout::Layout(std::size_t inputs, const std::vector<std::size_t>& hidden, std::size_t outputs,
               Activation activation, Activation output) {
  std::size_t offset = 0;
  for (const std::size_t neurons : hidden) {
    layers.push_back({inputs, neurons, offset, activation});
    offset += layers.back().size();
    inputs = neurons;
  }
  layers.push_back({inputs, outputs, offset, output});
}

void NetworkSettings::declare(Parameters& parameters) {
  parameters.add_component("network", network, Kind::network, "the architecture").neutral =
      Spec{"dense"};
  parameters.add("hidden", hidden, {1, 65536}, "neurons in each hidden layer; empty for none");
  parameters.add_choice("activation", activation, {"sigmoid", "tanh", "relu", "leaky_relu"},
                        "the hidden layers' activation");
  parameters.add_choice("init", init, {"uniform", "xavier", "he", "normal"},
                        "how first weights are drawn");
  parameters.add("init_range", init_range, {1e-6, 1000, true},
                 "the bound of uniform weights, or a factor on the other kinds");
  parameters.add_file("from", from, "start from this saved model, with its network and encoding")
      .neutral = std::string();
}

}  // namespace brood
