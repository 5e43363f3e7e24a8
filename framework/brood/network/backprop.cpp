// The passes of backpropagation (Rumelhart, Hinton and Williams, 1986) over packed weights.

#include "brood/network/backprop.hpp"

#include "brood/core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "brood/network/backprop.cpp"
#include <hwy/foreach_target.h>

#include "brood/network/activation-inl.hpp"
#include "brood/network/multiply-inl.hpp"
#include "brood/network/transpose-inl.hpp"
#include "brood/network/update-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {
namespace {

using Stage = Backprop::Stage;
constexpr float zero = 0;
constexpr float one = 1;

/// Row-major values that enter a stage.
struct Input {
  const float* values;
  std::size_t stride;
};

HWY_INLINE bool drops(const Backprop& net, const Stage& stage) {
  return net.settings.dropout > 0 && &stage != &net.stages.back();
}

HWY_INLINE Input input_of(const Backprop& net, const Stage& stage, const float* inputs) {
  if (&stage == net.stages.data()) return {inputs, stage.layer.inputs};
  const Stage& previous = *(&stage - 1);
  const Floats& values = net.settings.dropout > 0 ? net.dropped : net.activated;
  return {values.data() + previous.values, previous.width};
}

/// Inverted dropout (Srivastava and others, 2014): each mask value is 0 or 1 / (1 - rate).
void drop(Backprop& net, const Stage& stage, std::size_t count) {
  float* masks = &net.masks[stage.values];
  net.dropout_random.fill_uniform({masks, count}, 0, 1);
  const float rate = net.settings.dropout;
  for (std::size_t at = 0; at < count; at += lanes) {
    const Vec mask = hn::IfThenZeroElse(load(masks + at) < splat(rate), splat(1 / (1 - rate)));
    store(mask, masks + at);
    store(mask * load(&net.activated[stage.values + at]), &net.dropped[stage.values + at]);
  }
}

HWY_INLINE void forward_rows(Backprop& net, const float* inputs, std::size_t rows) {
  for (const Stage& stage : net.stages) {
    const Input in = input_of(net, stage, inputs);
    const float* weights = &net.weights[stage.weights];
    float* out = &net.activated[stage.values];
    multiply({.rows = rows,
              .depth = stage.layer.inputs,
              .columns = stage.width,
              .a = in.values,
              .a_row = in.stride,
              .a_step = 1,
              .b = weights,
              .b_step = stage.width,
              .c = out,
              .c_row = stage.width,
              .start = weights + stage.layer.inputs * stage.width,
              .start_row = 0,
              .broadcast_start = false,
              .activation = stage.layer.activation});
    if (drops(net, stage)) drop(net, stage, rows * stage.width);
  }
}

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

/// Turns derivatives by a stage's outputs into derivatives by its sums.
HWY_INLINE void through_activation(Backprop& net, const Stage& stage, std::size_t rows) {
  float* deltas = &net.deltas[stage.values];
  const float* activated = &net.activated[stage.values];
  const float* masks = drops(net, stage) ? &net.masks[stage.values] : nullptr;
  for (std::size_t at = 0; at < rows * stage.width; at += lanes) {
    const Vec through = load(deltas + at) * slope(stage.layer.activation, load(activated + at));
    store(masks != nullptr ? through * load(masks + at) : through, deltas + at);
  }
}

/// Sets the deltas of the stage before `stage`.
HWY_INLINE void propagate(Backprop& net, const Stage& stage, std::size_t rows) {
  const Stage& previous = *(&stage - 1);
  const std::size_t inputs = stage.layer.inputs;
  const float* weights = &net.weights[stage.weights];
  const float* delta = &net.deltas[stage.values];
  float* back = &net.deltas[previous.values];
  if (rows == 1 && stage.layer.neurons > 2) {  // too little work to pay for a transpose
    for (std::size_t i = 0; i < inputs; ++i) {
      Slots slots;
      for (std::size_t at = 0; at < stage.width;) {
        BROOD_UNROLL
        for (Vec& sum : slots.part)
          sum = fma(load(weights + i * stage.width + at), load(delta + at), sum), at += lanes;
      }
      back[i] = slots.total();
    }
  } else {
    float* transposed = net.transposed.data();
    for (std::size_t first = 0; first < previous.width; first += lanes)
      transpose_lanes([&](std::size_t i) { return weights + (first + i) * stage.width; },
                      inputs - std::min(first, inputs), stage.layer.neurons, transposed + first,
                      previous.width);
    multiply({.rows = rows,
              .depth = stage.layer.neurons,
              .columns = previous.width,
              .a = delta,
              .a_row = stage.width,
              .a_step = 1,
              .b = transposed,
              .b_step = previous.width,
              .c = back,
              .c_row = previous.width,
              .start = &zero,
              .start_row = 0,
              .broadcast_start = true});
  }
  through_activation(net, previous, rows);
}

/// out (+)= in' * deltas, for `count` of the stage's inputs.
HWY_INLINE void weigh_deltas(const Backprop& net, const Stage& stage, Input in, std::size_t count,
                             std::size_t rows, float* out, bool add) {
  multiply({.rows = count,
            .depth = rows,
            .columns = stage.width,
            .a = in.values,
            .a_row = 1,
            .a_step = in.stride,
            .b = &net.deltas[stage.values],
            .b_step = stage.width,
            .c = out,
            .c_row = stage.width,
            .start = add ? out : &zero,
            .start_row = add ? stage.width : 0,
            .broadcast_start = !add});
}

/// Calls use(stage, input, first row, rows) for each stage's weights and then for its biases, whose
/// input is 1. The last stage comes first, and a stage's weights are not read after its turn.
template <class Use>
HWY_INLINE void backward_rows(Backprop& net, const float* inputs, std::size_t rows,
                              const Use& use) {
  for (std::size_t i = net.stages.size(); i-- > 0;) {
    const Stage& stage = net.stages[i];
    if (i > 0) propagate(net, stage, rows);
    use(stage, input_of(net, stage, inputs), 0, stage.layer.inputs);
    use(stage, Input{&one, 0}, stage.layer.inputs, 1);
  }
}

void add_gradient(Backprop& net, const float* inputs, std::size_t rows) {
  backward_rows(net, inputs, rows,
                [&](const Stage& stage, Input in, std::size_t first, std::size_t count) HWY_ATTR {
                  float* gradient = &net.gradient[stage.weights + first * stage.width];
                  weigh_deltas(net, stage, in, count, rows, gradient, true);
                });
}

HWY_INLINE const float* gather(Backprop& net, const Rows& rows, std::span<const Index> chosen) {
  const std::size_t size = net.stages.front().layer.inputs;
  if (chosen.size() == 1) return &rows.inputs[chosen[0] * size];
  for (std::size_t r = 0; r < chosen.size(); ++r)
    for (std::size_t at = 0; at < size; at += lanes)  // a spill is overwritten, or lands in padding
      store(load_some(&rows.inputs[chosen[r] * size + at], size - at), &net.inputs[r * size + at]);
  return net.inputs.data();
}

/// Adds the gradient that follows from the output deltas which set_deltas(some rows) leaves.
template <class SetDeltas>
void accumulate_rows(Backprop& net, const Rows& rows, std::span<const Index> chosen,
                     const SetDeltas& set_deltas) {
  for (std::size_t at = 0; at < chosen.size(); at += Backprop::most_rows) {
    const auto some = chosen.subspan(at, std::min(Backprop::most_rows, chosen.size() - at));
    const float* inputs = gather(net, rows, some);
    forward_rows(net, inputs, some.size());
    set_deltas(some);
    add_gradient(net, inputs, some.size());
  }
}

/// A step on a batch that fits one pass. Each piece of the gradient is used while it is in cache.
HWY_INLINE void step_on(Backprop& net, const Rows& data, std::span<const Index> chosen) {
  const std::size_t rows = chosen.size();
  const float* inputs = gather(net, data, chosen);
  forward_rows(net, inputs, rows);
  compare<false>(net, data.targets.data(), chosen);
  const Update update(net, 1 / static_cast<float>(rows));
  backward_rows(net, inputs, rows,
                [&](const Stage& stage, Input in, std::size_t first, std::size_t count) HWY_ATTR {
                  if (rows == 1) {
                    const float* delta = &net.deltas[stage.values];
                    return update.apply(stage, first, count,
                                        [=](std::size_t i, std::size_t n) HWY_ATTR {
                                          return splat(in.values[i]) * load(delta + n);
                                        });
                  }
                  for (std::size_t done = 0; done < count; done += line_floats) {
                    const std::size_t some = std::min(line_floats, count - done);
                    weigh_deltas(net, stage, {in.values + done, in.stride}, some, rows,
                                 net.block.data(), false);
                    update.apply_stored(stage, first + done, some, net.block.data());
                  }
                });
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

/// Moments of unused weights decay into denormal numbers, which are many times slower.
class FlushDenormals {
#if HWY_ARCH_X86_64
 public:
  FlushDenormals() { __builtin_ia32_ldmxcsr(saved_ | 0x8040); }
  ~FlushDenormals() { __builtin_ia32_ldmxcsr(saved_); }

 private:
  unsigned saved_ = __builtin_ia32_stmxcsr();
#endif
};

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
    for (std::size_t at = 0; at < some.size() * last.width; ++at)
      net.deltas[last.values + at] = at % last.width == output ? 1 : 0;
    through_activation(net, last, some.size());
  });
}

void step_stored(Backprop& net, float scale) {
  const Update update(net, scale);
  for (const Stage& stage : net.stages) {
    const std::size_t inputs = stage.layer.inputs;
    update.apply_stored(stage, 0, inputs, &net.gradient[stage.weights]);
    update.apply_stored(stage, inputs, 1, &net.gradient[stage.weights + inputs * stage.width]);
  }
  std::ranges::fill(net.gradient, 0);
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
  forward_rows(net, net.inputs.data(), 1);
  const Stage& last = net.stages.back();
  float* out = &net.activated[last.values];
  float top = 0;
  if (last.layer.activation == Activation::softmax) softmax(last, out, out, top);
}

void backward_one(Backprop& net) {
  through_activation(net, net.stages.back(), 1);
  add_gradient(net, net.inputs.data(), 1);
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
