// The passes of backpropagation (Rumelhart, Hinton and Williams, 1986) over packed weights.
#if defined(BROOD_NETWORK_PASSES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_NETWORK_PASSES_INL
#undef BROOD_NETWORK_PASSES_INL
#else
#define BROOD_NETWORK_PASSES_INL
#endif

#include <optional>

#include "brood/core/activation-inl.hpp"
#include "brood/core/multiply-inl.hpp"
#include "brood/network/backprop.hpp"
#include "brood/network/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {

using Stage = Backprop::Stage;
using Panel = Backprop::Panel;
constexpr float zero = 0;
constexpr float one = 1;

/// Of a pass, in multiply-adds. Fetching a weight takes as long as eight.
HWY_INLINE std::size_t cost_of(const Stage& stage, std::size_t rows) {
  return (rows + 8) * stage.layer.size();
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

/// Into how many runs of panels a pass is cut, one for each thread.
HWY_INLINE std::size_t shares_of(const Backprop& net, const Stage& stage, std::size_t cost) {
  return net.workers.share(stage.panels(), cost / stage.panels())
             ? std::min(net.workers.threads, stage.panels())
             : 1;
}

template <class Work>
HWY_NOINLINE void share_panels(const Backprop& net, const Stage& stage, std::size_t cost,
                               const Work work) {
  const std::size_t shares = shares_of(net, stage, cost);
  net.workers.for_each(shares, cost, [&](std::size_t share) HWY_ATTR {
    std::optional<FlushDenormals> flush;  // only descents have threads
    if (shares > 1) flush.emplace();
    for (std::size_t i = stage.panels() * share / shares; i < stage.panels() * (share + 1) / shares;
         ++i)
      work(stage.panel(i), share);
  });
}

/// Calls work(panel, share) for each panel. `cost` is that of all calls.
template <class Work>
HWY_INLINE void for_each_panel(const Backprop& net, const Stage& stage, std::size_t cost,
                               const Work& work) {
  if (HWY_LIKELY(stage.panels() == 1)) return work(stage.panel(0), 0);
  share_panels(net, stage, cost, work);
}

/// The inputs of a pass, row by row. Each share of the first stage has a copy, `copy_step` apart,
/// since reading another core's costs more than gathering them again.
struct Batch {
  const float* inputs;
  std::size_t rows;
  std::size_t copy_step = 0;
};

/// Row-major values that enter a stage.
struct Input {
  const float* values;
  std::size_t stride;
};

HWY_INLINE bool drops(const Backprop& net, const Stage& stage) {
  return net.settings.dropout > 0 && &stage != &net.stages.back();
}

HWY_INLINE Input input_of(const Backprop& net, const Stage& stage, const Batch& batch,
                          std::size_t share) {
  if (&stage == net.stages.data())
    return {batch.inputs + share * batch.copy_step, stage.layer.inputs};
  const Stage& previous = *(&stage - 1);
  const Floats& values = net.settings.dropout > 0 ? net.dropped : net.activated;
  return {values.data() + previous.values, previous.width};
}

/// Inverted dropout (Srivastava and others, 2014): each mask value is 0 or 1 / (1 - rate).
inline void drop(Backprop& net, const Stage& stage, std::size_t count) {
  float* masks = &net.masks[stage.values];
  net.dropout_random.fill_uniform({masks, count}, 0, 1);
  const float rate = net.settings.dropout;
  for (std::size_t at = 0; at < count; at += lanes) {
    const Vec mask = hn::IfThenZeroElse(load(masks + at) < splat(rate), splat(1 / (1 - rate)));
    store(mask, masks + at);
    store(mask * load(&net.activated[stage.values + at]), &net.dropped[stage.values + at]);
  }
}

HWY_INLINE void forward_rows(Backprop& net, const Batch& batch) {
  const std::size_t rows = batch.rows;
  for (const Stage& stage : net.stages) {
    const auto sum_panel = [&](Panel panel, std::size_t share) BROOD_INLINED {
      const Input in = input_of(net, stage, batch, share);
      const float* weights = &net.weights[panel.weights];
      multiply({.rows = rows,
                .depth = stage.layer.inputs,
                .columns = panel.width,
                .a = in.values,
                .a_row = in.stride,
                .a_step = 1,
                .b = weights,
                .b_step = panel.width,
                .c = &net.activated[stage.values + panel.first],
                .c_row = stage.width,
                .start = weights + stage.layer.inputs * panel.width,
                .start_row = 0,
                .broadcast_start = false,
                .activation = stage.layer.activation});
    };
    for_each_panel(net, stage, cost_of(stage, rows), sum_panel);
    if (drops(net, stage)) drop(net, stage, rows * stage.width);
  }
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

/// For one row, which is too little work to pay for a transpose.
HWY_INLINE void propagate_row(const Backprop& net, const Stage& stage, float* back) {
  const float* deltas = &net.deltas[stage.values];
  const float* all_weights = net.weights.data();
  const Stage own = stage;  // a copy, which the stores cannot alias
  const Panel first = own.panel(0);
  for (std::size_t i = 0; i < own.layer.inputs; ++i) {
    Slots slots;
    const auto add = [&](const Panel panel) BROOD_INLINED {
      const float* weights = all_weights + panel.weights + i * panel.width;
      for (std::size_t at = 0; at < panel.width;) {
        BROOD_UNROLL
        for (Vec& sum : slots.part)
          sum = fma(load(weights + at), load(deltas + panel.first + at), sum), at += lanes;
      }
    };
    add(first);
    for (std::size_t index = 1; HWY_UNLIKELY(index < own.panels()); ++index) add(own.panel(index));
    back[i] = slots.total();
  }
}

/// For the neurons in a panel of the stage before.
HWY_INLINE void propagate_rows(Backprop& net, const Stage& stage, Panel to, std::size_t rows) {
  const Stage& previous = *(&stage - 1);
  const std::size_t inputs = stage.layer.inputs;
  float* transposed = &net.transposed[stage.layer.neurons * to.first];
  for (std::size_t index = 0; index < stage.panels(); ++index) {
    const Panel from = stage.panel(index);
    for (std::size_t at = 0, first = to.first; at < to.width; at += lanes, first += lanes)
      transpose_lanes(
          [&](std::size_t i) { return &net.weights[from.weights + (first + i) * from.width]; },
          inputs - std::min(first, inputs), std::min(from.width, stage.layer.neurons - from.first),
          transposed + from.first * to.width + at, to.width);
  }
  multiply({.rows = rows,
            .depth = stage.layer.neurons,
            .columns = to.width,
            .a = &net.deltas[stage.values],
            .a_row = stage.width,
            .a_step = 1,
            .b = transposed,
            .b_step = to.width,
            .c = &net.deltas[previous.values + to.first],
            .c_row = previous.width,
            .start = &zero,
            .start_row = 0,
            .broadcast_start = true});
}

/// Sets the deltas of the stage before `stage`.
HWY_INLINE void propagate(Backprop& net, const Stage& stage, std::size_t rows) {
  const Stage& previous = *(&stage - 1);
  if (rows == 1 && stage.layer.neurons > 2)
    propagate_row(net, stage, &net.deltas[previous.values]);
  else
    for_each_panel(net, previous, cost_of(stage, rows),
                   [&](Panel panel, std::size_t)
                       BROOD_INLINED { propagate_rows(net, stage, panel, rows); });
  through_activation(net, previous, rows);
}

/// out (+)= in' * deltas, for `count` of the stage's inputs.
HWY_INLINE void weigh_deltas(const Backprop& net, const Stage& stage, Panel panel, Input in,
                             std::size_t count, std::size_t rows, float* out, bool add) {
  multiply({.rows = count,
            .depth = rows,
            .columns = panel.width,
            .a = in.values,
            .a_row = 1,
            .a_step = in.stride,
            .b = &net.deltas[stage.values + panel.first],
            .b_step = stage.width,
            .c = out,
            .c_row = panel.width,
            .start = add ? out : &zero,
            .start_row = add ? panel.width : 0,
            .broadcast_start = !add});
}

/// Calls use(stage, panel, input, first row, rows) for each panel's weights and then for its
/// biases, whose input is 1. The last stage comes first, and a stage's weights are not read after
/// its turn.
template <class Use>
HWY_INLINE void backward_rows(Backprop& net, const Batch& batch, const Use& use) {
  const std::size_t rows = batch.rows;
  for (std::size_t i = net.stages.size(); i-- > 0;) {
    const Stage& stage = net.stages[i];
    if (i > 0) propagate(net, stage, rows);
    for_each_panel(net, stage, cost_of(stage, rows),
                   [&](Panel panel, std::size_t share) BROOD_INLINED {
                     use(stage, panel, input_of(net, stage, batch, share), 0, stage.layer.inputs);
                     use(stage, panel, Input{&one, 0}, stage.layer.inputs, 1);
                   });
  }
}

inline void add_gradient(Backprop& net, const Batch& batch) {
  backward_rows(net, batch,
                [&](const Stage& stage, Panel panel, Input in, std::size_t first, std::size_t count)
                    HWY_ATTR {
                      float* gradient = &net.gradient[panel.weights + first * panel.width];
                      weigh_deltas(net, stage, panel, in, count, batch.rows, gradient, true);
                    });
}

}  // namespace brood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
