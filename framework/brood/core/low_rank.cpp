#include "brood/core/low_rank.hpp"

#include "brood/core/memory_hints.hpp"
#include "brood/core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "brood/core/low_rank.cpp"
#include <hwy/foreach_target.h>

#include "brood/core/multiply-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {
namespace {

/// A neuron's last vector runs on into the next neuron, which then overwrites it.
template <bool is_rank_one, bool has_direction>
HWY_INLINE void write_layers(const LowRankChildren& children, std::size_t child,
                             std::size_t first_layer, const float* base, Genes genes) {
  const std::size_t rank = is_rank_one ? 1 : children.rank();
  const std::size_t input_stride = children.input_factors().stride();
  const std::size_t neuron_stride = children.neuron_factors().stride();
  const float* inputs = children.input_factors()[child / children.family_size() * rank].data();
  const float* neurons = children.neuron_factors()[child * rank].data();
  const std::span<const Layer> layers = children.layout().layers;
  for (const Layer& layer : layers.first(first_layer))
    inputs += layer.neuron_size(), neurons += layer.neurons;
  base += layers[first_layer].offset;
  const float* direction =
      has_direction ? children.direction.data() + layers[first_layer].offset : nullptr;
  const Vec reach = splat(has_direction ? children.reaches[child] : 0);

  const auto write = [&](std::size_t at, const auto& noise) BROOD_INLINED {
    const std::size_t left = genes.size() - at;
    Vec sum = load_some(base + at, left);
    if constexpr (has_direction) sum = fma(reach, load_some(direction + at, left), sum);
    for (std::size_t k = 0; k < rank; ++k) sum = noise(k, sum);
    store_some(sum, &genes[at], left);
  };
  std::size_t first = 0;
  for (const Layer& layer : layers.subspan(first_layer)) {
    const std::size_t size = layer.neuron_size();
    const std::size_t count = layer.neurons;
    if (size == 1) {  // a plain vector
      for (std::size_t j = 0; j < count; j += lanes)
        write(first + j, [&](std::size_t k, Vec sum) BROOD_INLINED {
          return fma(load_some(neurons + k * neuron_stride + j, count - j),
                     splat(inputs[k * input_stride]), sum);
        });
    } else {
      for (std::size_t j = 0; j < count; ++j) {
        const Vec own = splat(neurons[j]);
        for (std::size_t i = 0; i < size; i += lanes)
          write(first + j * size + i, [&](std::size_t k, Vec sum) BROOD_INLINED {
            return fma(k == 0 ? own : splat(neurons[k * neuron_stride + j]),
                       load(inputs + k * input_stride + i), sum);
          });
      }
    }
    first += size * count, inputs += size, neurons += count;
  }
}

/// Adds factor * value^2 to the slots, for each value.
HWY_INLINE void add_squares(const float* values, std::size_t count, float factor, Slots& slots) {
  for (std::size_t line = 0; line < count; line += line_floats) {
    BROOD_UNROLL
    for (std::size_t v = 0; v < line_vectors; ++v)
      if (const std::size_t at = line + v * lanes; at < count) {
        const Vec value = load_some(values + at, count - at);
        slots.part[v] = slots.part[v] + splat(factor) * value * value;
      }
  }
}

}  // namespace

void write_child(const LowRankChildren& children, std::size_t child, std::size_t first_layer,
                 const float* base, bool has_direction, Genes genes) {
  if (children.rank() == 1)
    return (has_direction ? write_layers<true, true>
                          : write_layers<true, false>)(children, child, first_layer, base, genes);
  (has_direction ? write_layers<false, true>
                 : write_layers<false, false>)(children, child, first_layer, base, genes);
}

void measure_family(const LowRankChildren& children, std::size_t family, std::span<float> lengths) {
  const std::size_t rank = children.rank();
  const std::span<const Layer> layers = children.layout().layers;
  thread_local std::vector<float> kept;
  kept.resize(rank * layers.size());
  float* const of_inputs = kept.data();
  for (std::size_t k = 0, term = 0; k < rank; ++k) {
    const float* inputs = children.input_factors()[family * rank + k].data();
    for (const Layer& layer : layers) {
      Slots slots;
      add_squares(inputs, layer.neuron_size(), 1, slots);
      of_inputs[term++] = slots.total(), inputs += layer.neuron_size();
    }
  }
  for (std::size_t member = 0; member < lengths.size(); ++member) {
    Slots slots;
    for (std::size_t k = 0, term = 0; k < rank; ++k) {
      const float* neurons =
          children.neuron_factors()[(family * children.family_size() + member) * rank + k].data();
      for (const Layer& layer : layers)
        add_squares(neurons, layer.neurons, of_inputs[term++], slots), neurons += layer.neurons;
    }
    lengths[member] = slots.total();
  }
}

/// Each row of `blends` becomes the weighted sum of one family's neuron factors.
void blend_family(const LowRankChildren& children, const float* weights, std::size_t family,
                  Matrix& blends) {
  const Matrix& neurons = children.neuron_factors();
  const std::size_t rank = children.rank();
  const std::size_t first = family * children.family_size();
  const std::size_t end = std::min(children.size(), first + children.family_size());
  for (std::size_t k = 0; k < rank; ++k)
    for (std::size_t at = 0; at < neurons.stride(); at += lanes) {
      Vec sum = splat(0);
      for (std::size_t child = first; child < end; ++child)
        if (weights[child] != 0)  // a broken child's factors may not be finite
          sum = fma(splat(weights[child]), load(neurons[child * rank + k].data() + at), sum);
      store(sum, blends[family * rank + k].data() + at);
    }
}

/// Adds blends^T inputs to `count` columns of `neurons` rows of genes, which are `step` apart.
void add_product(const float* blends, std::size_t blend_stride, const float* inputs,
                 std::size_t input_stride, std::size_t depth, std::size_t neurons,
                 std::size_t count, float* genes, std::size_t step) {
  thread_local Floats kept;
  const std::size_t width = round_up_to_line(count);
  if (kept.size() < neurons * width) kept.resize(neurons * width);
  float* sums = kept.data();
  for (std::size_t k = 0; k < depth; ++k)  // the processor does not foresee such long steps
    for (std::size_t i = 0; i < width; i += line_floats)
      __builtin_prefetch(inputs + k * input_stride + i);
  for (std::size_t j = 0; j < neurons; ++j)
    prefetch_for_writing(genes + j * step, width / line_floats);
  multiply({.rows = neurons,
            .depth = depth,
            .columns = width,
            .a = blends,
            .a_row = 1,
            .a_step = blend_stride,
            .b = inputs,
            .b_step = input_stride,
            .c = sums,
            .c_row = width});
  for (std::size_t j = 0; j < neurons; ++j, genes += step, sums += width)
    for (std::size_t i = 0; i < count; i += lanes)
      store_some(load_some(genes + i, count - i) + load(sums + i), genes + i, count - i);
}

}  // namespace brood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace brood {

HWY_EXPORT(write_child);
HWY_EXPORT(measure_family);
HWY_EXPORT(blend_family);
HWY_EXPORT(add_product);

namespace {

/// With room for a whole vector to be read from any factor on.
std::size_t input_columns(const Layout& layout) {
  std::size_t columns = line_floats - 1;
  for (const Layer& layer : layout.layers) columns += layer.neuron_size();
  return columns;
}

}  // namespace

void LowRankChildren::resize(const Layout& layout, std::size_t count, std::size_t family,
                             std::size_t rank) {
  layout_ = &layout, count_ = count, family_ = family, rank_ = rank;
  columns_.clear();
  Columns next{};
  for (const Layer& layer : layout.layers) {
    columns_.push_back(next);
    next.inputs += layer.neuron_size(), next.neurons += layer.neurons;
  }
  inputs_.resize(families() * rank, input_columns(layout));
  neurons_.resize(count * rank, next.neurons);
  squared_noise.resize(count);
}

double LowRankChildren::floats(const Layout& layout, std::size_t count, std::size_t family,
                               std::size_t rank) {
  const double shared = static_cast<double>(round_up_to_line(input_columns(layout))) / family;
  return static_cast<double>(count * rank) * (shared + 2.0 * round_up_to_line(layout.neurons()));
}

std::size_t LowRankChildren::family_cost() const {
  return costs::breeding(rank_ * (inputs_.columns() + family_ * neurons_.stride()) / 2);
}

void LowRankChildren::write(std::size_t child, Genes genes, std::size_t first_layer) const {
  HWY_DYNAMIC_DISPATCH(write_child)
  (*this, child, first_layer, base.data(), !direction.empty(), genes);
}

void LowRankChildren::add_noise(std::size_t child, Genes genes) const {
  thread_local Floats before;
  before.assign(genes.begin(), genes.end());
  HWY_DYNAMIC_DISPATCH(write_child)(*this, child, 0, before.data(), false, genes);
}

void LowRankChildren::measure_noise(const Family& family) {
  HWY_DYNAMIC_DISPATCH(measure_family)
  (*this, family.index(), std::span(squared_noise).subspan(family.first_child(), family.size()));
}

void LowRankChildren::add_weighted_noise(std::span<const float> weights, Genes genes,
                                         Workers workers) const {
  thread_local Matrix kept;
  Matrix& blends = kept;
  blends.resize(inputs_.rows(), neurons_.columns());
  workers.for_each(families(), costs::memory_read * family_ * rank_ * neurons_.stride(),
                   [&](std::size_t family) {
                     HWY_DYNAMIC_DISPATCH(blend_family)(*this, weights.data(), family, blends);
                   });

  // Threads share each layer in blocks of columns, and of neurons where those are many.
  constexpr std::size_t width = 96;
  constexpr std::size_t height = 64;
  for (std::size_t l = 0; l < columns_.size(); ++l) {
    const Layer& layer = layout_->layers[l];
    const std::size_t size = layer.neuron_size();
    const std::size_t down = (layer.neurons + height - 1) / height;
    const std::size_t cost = 2 * std::min(width, size) * std::min(height, layer.neurons);
    workers.for_each((size + width - 1) / width * down, cost * blends.rows(), [&](std::size_t i) {
      const std::size_t column = i / down * width;
      const std::size_t neuron = i % down * height;
      HWY_DYNAMIC_DISPATCH(add_product)
      (&blends[0][columns_[l].neurons + neuron], blends.stride(),
       &inputs_[0][columns_[l].inputs + column], inputs_.stride(), blends.rows(),
       std::min(height, layer.neurons - neuron), std::min(width, size - column),
       &genes[layer.offset + neuron * size + column], size);
    });
  }
}

void LowRankChildren::archive(Archive& archive, const Layout& layout) {
  archive(count_, family_, rank_, base, direction, reaches, squared_noise);
  resize(layout, count_, family_, rank_);
  archive.floats(inputs_.all());
  archive.floats(neurons_.all());
}

}  // namespace brood
#endif
