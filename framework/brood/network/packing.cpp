// Moves genomes into and out of Backprop's arrangement.

#include <algorithm>

#include "brood/network/backprop.hpp"

namespace brood {
namespace {

template <class Visit>
void for_each_panel(const std::vector<Backprop::Stage>& stages, Visit visit) {
  for (const Backprop::Stage& stage : stages)
    for (std::size_t i = 0; i < stage.panels(); ++i) visit(stage, stage.panel(i));
}

/// Calls visit(index in the genome, index in the packed weights), in an order kind to the cache.
template <class Visit>
void for_each_weight(const std::vector<Backprop::Stage>& stages, Visit visit) {
  for_each_panel(stages, [&](const Backprop::Stage& stage, const Backprop::Panel panel) {
    const Layer layer = stage.layer;
    const std::size_t neurons = std::min(panel.width, layer.neurons - panel.first);
    for (std::size_t first = 0; first < neurons; first += line_floats)
      for (std::size_t i = 0; i < layer.neuron_size(); ++i)
        for (std::size_t n = first; n < std::min(first + line_floats, neurons); ++n)
          visit(layer.offset + (panel.first + n) * layer.neuron_size() + i,
                panel.weights + i * panel.width + n);
  });
}

}  // namespace

void Backprop::load(const Layout& layout, ConstGenes genes) {
  stages.clear();
  std::size_t weight_count = 0;
  std::size_t value_count = 0;
  std::size_t widest = 0;
  std::size_t largest_transpose = 0;
  for (const Layer& layer : layout.layers) {
    const std::size_t width = round_up_to_line(layer.neurons);
    if (!stages.empty())
      largest_transpose = std::max(largest_transpose, layer.neurons * stages.back().width);
    stages.push_back({layer, width, weight_count, value_count});
    weight_count += layer.neuron_size() * width;
    value_count += most_rows * width;
    widest = std::max(widest, width);
  }
  // Padding in the weights and deltas is zero, and every kernel keeps it so.
  weights.assign(weight_count, 0);
  gradient.assign(weight_count, 0);
  deltas.assign(value_count, 0);
  activated.resize(value_count);
  inputs.resize(most_rows * layout.inputs() + line_floats);
  transposed.resize(largest_transpose);
  block.resize(line_floats * widest);
  for_each_weight(stages, [&](std::size_t gene, std::size_t at) { weights[at] = genes[gene]; });
}

void Backprop::start_descent(const DescentSettings& descent) {
  settings = descent;
  first_moment.assign(weights.size(), 0);
  second_moment.assign(descent.rule == DescentSettings::Rule::adam ? weights.size() : 0, 0);
  beta1_power = beta2_power = 1;
  masks.resize(descent.dropout > 0 ? activated.size() : 0);
  dropped.resize(masks.size());
}

/// A checkpoint knows no panels: each stage lies in it input by input, over its whole width.
void Backprop::archive(Archive& archive) {
  for (Floats* packed : {&weights, &first_moment, &second_moment}) {
    Floats stored(packed->size());
    const auto copy_rows = [&] {
      for_each_panel(stages, [&](const Stage& stage, const Panel panel) {
        for (std::size_t i = 0; !stored.empty() && i < stage.layer.neuron_size(); ++i) {
          float* from = &packed->at(panel.weights + i * panel.width);
          float* to = &stored.at(stage.weights + i * stage.width + panel.first);
          if (archive.restoring()) std::swap(from, to);
          std::copy_n(from, panel.width, to);
        }
      });
    };
    if (!archive.restoring()) copy_rows();
    archive(stored);
    stored.resize(packed->size());
    if (archive.restoring()) copy_rows();
  }
  archive(beta1_power, beta2_power);
}

void Backprop::unpack(const Floats& packed, Genes genes) const {
  for_each_weight(stages, [&](std::size_t gene, std::size_t at) { genes[gene] = packed[at]; });
}

}  // namespace brood
