#include "brood/run/start.hpp"

#include <fmt/format.h>

#include <span>

#include "brood/core/error.hpp"
#include "brood/model/model.hpp"

namespace brood {
namespace {

/// Such as "a 4-16-2 network (tanh, softmax)".
std::string shape_of(const Layout& layout) {
  if (!layout.is_network) return fmt::format("a vector of {} genes", layout.size());
  std::string sizes = std::to_string(layout.inputs());
  std::string activations;
  for (const Layer& layer : layout.layers) {
    sizes += fmt::format("-{}", layer.neurons);
    activations += (activations.empty() ? "" : ", ") + name_of(layer.activation);
  }
  return fmt::format("a {} network ({})", sizes, activations);
}

}  // namespace

Start Start::load(const std::filesystem::path& path) {
  Model model = load_model(path);
  Start start{
      .layout = model.layout, .encoding = model.encoding_json(), .split_seed = model.split_seed};
  start.genomes.push_back(std::move(model.weights));
  for (std::vector<float>& genes : model.population.genes)
    if (genes != start.genomes.front()) start.genomes.push_back(std::move(genes));
  return start;
}

void Start::suggest(NetworkSettings& settings) const {
  if (!layout.is_network) return;
  settings.hidden.clear();
  for (const Layer& layer : std::span(layout.layers).first(layout.layers.size() - 1)) {
    settings.hidden.push_back(layer.neurons);
    settings.activation = name_of(layer.activation);
  }
}

void Start::require_fit(const Layout& wanted, const std::string& path) const {
  if (shape_of(layout) != shape_of(wanted))
    throw InputError(
        fmt::format("{} holds {}, but this run needs {}", path, shape_of(layout), shape_of(wanted)),
        "network.from");
}

}  // namespace brood
