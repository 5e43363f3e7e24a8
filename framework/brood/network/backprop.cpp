// Gradients of the losses, and steps along them.

#include "brood/network/backprop.hpp"

#include "brood/core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "brood/network/backprop.cpp"
#include <hwy/foreach_target.h>

#include "brood/network/passes-inl.hpp"
#include "brood/network/update-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {
namespace {

/// Writes one row's probabilities, with zeros as padding, and returns the sum of exp(logit - top).
HWY_INLINE float softmax(const Stage& stage, const float* logits, float* probabilities,
                         float& top) {
  const std::size_t classes = stage.layer.neurons;
  top = logits[0];
  for (std::size_t k = 1; k < classes; ++k) top = std::max(top, logits[k]);
  Slots slots;
  for (std::size_t line = 0; line < stage.width; line += line_floats) {
    BROOD_UNROLL
    for (std::size_t v = 0; v < line_vectors; ++v) {
      const std::size_t at = line + v * lanes;
      const Mask real = hn::FirstN(tag, classes - std::min(at, classes));
      const Vec e = hn::IfThenElseZero(real, exp(load(logits + at) - splat(top)));
      store(e, probabilities + at);
      slots.part[v] = slots.part[v] + e;
    }
  }
  const float total = slots.total();
  for (std::size_t at = 0; at < stage.width; at += lanes)
    store(load(probabilities + at) * splat(1 / total), probabilities + at);
  return total;
}

/// Sets the output deltas from the targets. Returns the summed loss if it is wanted.
template <bool with_loss>
HWY_INLINE double compare(Backprop& net, const float* targets, std::span<const Index> chosen) {
  const Stage& last = net.stages.back();
  const std::size_t outputs = last.layer.neurons;
  const float* out = &net.activated[last.values];
  float* delta = &net.deltas[last.values];
  double loss = 0;
  for (const Index row : chosen) {
    if (last.layer.activation == Activation::softmax) {
      float top = 0;
      const float total = softmax(last, out, delta, top);
      const float label = targets[row];
      if (with_loss) loss += std::log(total) + top - out[static_cast<std::size_t>(label)];
      for (std::size_t at = 0; at < outputs; at += lanes) {
        const Mask right = hn::Iota(tag, static_cast<float>(at)) == splat(label);
        store(load(delta + at) - hn::IfThenElseZero(right, splat(1)), delta + at);
      }
    } else {
      const float* target = targets + row * outputs;
      for (std::size_t at = 0; at < outputs; at += lanes) {
        const Vec a = load(out + at);
        const Vec error = a - load_some(target + at, outputs - at);
        store(hn::IfThenElseZero(hn::FirstN(tag, outputs - at),
                                 error * slope(last.layer.activation, a)),
              delta + at);
      }
      for (std::size_t k = 0; with_loss && k < outputs; ++k)
        loss += 0.5 * (out[k] - target[k]) * (out[k] - target[k]);
    }
    out += last.width;
    delta += last.width;
  }
  return loss;
}

HWY_INLINE Batch gather(Backprop& net, const Rows& rows, std::span<const Index> chosen) {
  const Stage& first = net.stages.front();
  const std::size_t size = first.layer.inputs;
  if (chosen.size() == 1) return {&rows.inputs[chosen[0] * size], 1};
  const std::size_t cost = cost_of(first, chosen.size());
  const std::size_t copies = shares_of(net, first, cost);
  const std::size_t step = Backprop::most_rows * size + line_floats;
  if (net.inputs.size() < copies * step) net.inputs.resize(copies * step);
  net.workers.for_each(
      copies, cost,
      [=, from = rows.inputs.data(), all = net.inputs.data()](std::size_t copy) HWY_ATTR {
        float* to = all + copy * step;
        // A spill is overwritten, or lands in padding.
        for (std::size_t r = 0; r < chosen.size(); ++r)
          for (std::size_t at = 0; at < size; at += lanes)
            store(load_some(from + chosen[r] * size + at, size - at), to + r * size + at);
      });
  return {net.inputs.data(), chosen.size(), step};
}

/// Adds the gradient that follows from the output deltas which set_deltas(some rows) leaves.
template <class SetDeltas>
void accumulate_rows(Backprop& net, const Rows& rows, std::span<const Index> chosen,
                     const SetDeltas& set_deltas) {
  for (std::size_t at = 0; at < chosen.size(); at += Backprop::most_rows) {
    const auto some = chosen.subspan(at, std::min(Backprop::most_rows, chosen.size() - at));
    const Batch batch = gather(net, rows, some);
    forward_rows(net, batch);
    set_deltas(some);
    add_gradient(net, batch);
  }
}

/// A step on a batch that fits one pass. Each piece of the gradient is used while it is in cache.
HWY_INLINE void step_on(Backprop& net, const Rows& data, std::span<const Index> chosen) {
  const std::size_t rows = chosen.size();
  const Batch batch = gather(net, data, chosen);
  forward_rows(net, batch);
  compare<false>(net, data.targets.data(), chosen);
  const Update update(net, 1 / static_cast<float>(rows));
  const auto change = [&](const Stage& stage, Panel panel, Input in, std::size_t first,
                          std::size_t count) BROOD_INLINED {
    if (rows == 1) {
      const float* delta = &net.deltas[stage.values + panel.first];
      return update.apply(stage, panel, first, count, [=](std::size_t i, std::size_t n) HWY_ATTR {
        return splat(in.values[i]) * load(delta + n);
      });
    }
    float* block = &net.block[line_floats * panel.first];
    for (std::size_t done = 0; done < count; done += line_floats) {
      const std::size_t some = std::min(line_floats, count - done);
      weigh_deltas(net, stage, panel, {in.values + done, in.stride}, some, rows, block, false);
      update.apply_stored(stage, panel, first + done, some, block);
    }
  };
  backward_rows(net, batch, change);
}

/// Asks for the start of the first `count` rows, since shuffled rows are seldom in cache.
HWY_INLINE void prefetch(const Backprop& net, const Rows& rows, std::span<const Index> order,
                         std::size_t count) {
  const std::size_t size = net.stages.front().layer.inputs;
  const Layer& last = net.stages.back().layer;
  for (const std::size_t row : order.first(std::min(count, order.size()))) {
    for (std::size_t at = 0; at < std::min(size + line_floats - 1, 5 * line_floats);
         at += line_floats)
      __builtin_prefetch(&rows.inputs[row * size + std::min(at, size - 1)]);
    __builtin_prefetch(
        &rows.targets[last.activation == Activation::softmax ? row : row * last.neurons]);
  }
}

}  // namespace

double accumulate_losses(Backprop& net, const Rows& rows, std::span<const Index> chosen) {
  double loss = 0;
  accumulate_rows(net, rows, chosen, [&](std::span<const Index> some) HWY_ATTR {
    loss += compare<true>(net, rows.targets.data(), some);
  });
  return loss;
}

void accumulate_outputs(Backprop& net, const Rows& rows, std::span<const Index> chosen,
                        std::size_t output) {
  const Stage& last = net.stages.back();
  accumulate_rows(net, rows, chosen, [&](std::span<const Index> some) HWY_ATTR {
    std::fill_n(&net.deltas[last.values], some.size() * last.width, 0.0F);
    for (std::size_t row = 0; row < some.size(); ++row)
      net.deltas[last.values + row * last.width + output] = 1;
    through_activation(net, last, some.size());
  });
}

void step_stored(Backprop& net, float scale) {
  const Update update(net, scale);
  for (const Stage& stage : net.stages)
    for_each_panel(net, stage, cost_of(stage, 1), [&](Panel panel, std::size_t) HWY_ATTR {
      const std::size_t inputs = stage.layer.inputs;
      float* gradient = &net.gradient[panel.weights];
      update.apply_stored(stage, panel, 0, inputs, gradient);
      update.apply_stored(stage, panel, inputs, 1, gradient + inputs * panel.width);
      std::fill_n(gradient, (inputs + 1) * panel.width, 0.0F);
    });
}

void descend_rows(Backprop& net, const Rows& rows, std::span<const Index> order) {
  [[maybe_unused]] const FlushDenormals flush;
  const std::size_t batch = net.settings.batch == 0 ? order.size() : net.settings.batch;
  const bool far_apart = rows.inputs.size() > 200'000 && batch <= Backprop::most_rows;
  const std::size_t ahead = std::max<std::size_t>(batch, 8);
  for (std::size_t at = 0; at < order.size(); at += batch) {
    const auto chosen = order.subspan(at, std::min(batch, order.size() - at));
    if (far_apart) prefetch(net, rows, order.subspan(std::min(at + ahead, order.size())), batch);
    if (chosen.size() <= Backprop::most_rows) {
      step_on(net, rows, chosen);
    } else {
      accumulate_rows(net, rows, chosen, [&](std::span<const Index> some) HWY_ATTR {
        compare<false>(net, rows.targets.data(), some);
      });
      step_stored(net, 1 / static_cast<float>(chosen.size()));
    }
  }
}

void forward_one(Backprop& net) {
  forward_rows(net, {net.inputs.data(), 1});
  const Stage& last = net.stages.back();
  float* out = &net.activated[last.values];
  float top = 0;
  if (last.layer.activation == Activation::softmax) softmax(last, out, out, top);
}

void backward_one(Backprop& net) {
  through_activation(net, net.stages.back(), 1);
  add_gradient(net, {net.inputs.data(), 1});
}

}  // namespace brood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include <numeric>

namespace brood {

HWY_EXPORT(accumulate_losses);
HWY_EXPORT(accumulate_outputs);
HWY_EXPORT(step_stored);
HWY_EXPORT(descend_rows);
HWY_EXPORT(forward_one);
HWY_EXPORT(backward_one);

double Backprop::accumulate(const Rows& rows, std::span<const Index> chosen) {
  return HWY_DYNAMIC_DISPATCH(accumulate_losses)(*this, rows, chosen);
}

void Backprop::accumulate_output(const Rows& rows, std::span<const Index> chosen,
                                 std::size_t output) {
  HWY_DYNAMIC_DISPATCH(accumulate_outputs)(*this, rows, chosen, output);
}

void Backprop::descend(const Rows& rows, std::span<const Index> order) {
  HWY_DYNAMIC_DISPATCH(descend_rows)(*this, rows, order);
}

void Backprop::step(float scale) { HWY_DYNAMIC_DISPATCH(step_stored)(*this, scale); }

std::span<const float> Backprop::forward(std::span<const float> input) {
  std::ranges::copy(input, inputs.begin());
  HWY_DYNAMIC_DISPATCH(forward_one)(*this);
  return {&activated[stages.back().values], stages.back().layer.neurons};
}

void Backprop::backward(std::span<const float> output_gradient) {
  const Stage& last = stages.back();
  const float* out = &activated[last.values];
  float* delta = &deltas[last.values];
  std::ranges::copy(output_gradient, delta);
  if (last.layer.activation == Activation::softmax) {
    const float mean = std::inner_product(delta, delta + last.layer.neurons, out, 0.0F);
    for (std::size_t k = 0; k < last.layer.neurons; ++k) delta[k] = out[k] * (delta[k] - mean);
  }
  HWY_DYNAMIC_DISPATCH(backward_one)(*this);
}

}  // namespace brood
#endif
