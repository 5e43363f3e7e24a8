// The episode loop of every control task. A lane is an episode, and lanes never meet, so the
// vector width changes no bit.

#include "brood/problems/control/environment.hpp"

#include "brood/core/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "brood/problems/control/environment.cpp"
#include <hwy/foreach_target.h>

#include "brood/network/forward-inl.hpp"
#include "brood/network/transpose-inl.hpp"
#include "brood/problems/control/acrobot-inl.hpp"
#include "brood/problems/control/cartpole-inl.hpp"
#include "brood/problems/control/double_pole-inl.hpp"
#include "brood/problems/control/mountain_car-inl.hpp"
#include "brood/problems/control/pendulum-inl.hpp"
#include "brood/sdk/scratch.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {
namespace {

/// The usual policy, one tanh layer, with the bits of forward(). A step cannot start before the
/// last one ends, so it pays to stay in registers and to feed the outputs neuron by neuron.
template <Weights weights, std::size_t outputs, std::size_t inputs>
HWY_INLINE Vecs<outputs> shallow_policy(std::size_t hidden, const float* genes,
                                        const Vecs<inputs>& in, Activation output) {
  const auto gene = [genes](std::size_t i)
                        BROOD_INLINED { return spread(weights, genes + i * weight_size(weights)); };
  const std::size_t last = hidden * (inputs + 1);
  Vecs<outputs> out;
  BROOD_UNROLL
  for (std::size_t k = 0; k < outputs; ++k) out[k] = gene(last + k * (hidden + 1) + hidden);
  for (std::size_t n = 0; n < hidden; ++n) {
    Vec sum = gene(n * (inputs + 1) + inputs);
    BROOD_UNROLL
    for (std::size_t i = 0; i < inputs; ++i) sum = fma(gene(n * (inputs + 1) + i), in[i], sum);
    const Vec activity = tanh(sum);
    BROOD_UNROLL
    for (std::size_t k = 0; k < outputs; ++k)
      out[k] = fma(gene(last + k * (hidden + 1) + n), activity, out[k]);
  }
  if (output == Activation::tanh) out[0] = tanh(out[0]);
  return out;
}

HWY_NOINLINE const float* forward_one_vector(const Layout& layout, const float* genes,
                                             const float* in, const LayerScratch& scratch,
                                             Weights weights) {
  return forward(layout, genes, in, lanes, lanes, scratch, weights);
}

template <std::size_t outputs, std::size_t inputs>
HWY_INLINE Vecs<outputs> any_policy(const Layout& layout, const float* genes,
                                    const Vecs<inputs>& in, const LayerScratch& scratch,
                                    Weights weights) {
  HWY_ALIGN float values[inputs * lanes];
  BROOD_UNROLL
  for (std::size_t i = 0; i < inputs; ++i) store(in[i], values + i * lanes);
  const float* answers = forward_one_vector(layout, genes, values, scratch, weights);
  Vecs<outputs> out;
  BROOD_UNROLL
  for (std::size_t k = 0; k < outputs; ++k) out[k] = load(answers + k * lanes);
  return out;
}

template <class Dynamics>
HWY_INLINE auto scaled_observation(const Dynamics& dynamics) {
  auto seen = dynamics.observe();
  BROOD_UNROLL
  for (std::size_t i = 0; i < seen.size(); ++i) {
    const Observation& how = Dynamics::observations[i];
    seen[i] = (how.centre == 0 ? seen[i] : seen[i] - splat(how.centre)) * splat(1 / how.scale);
  }
  return seen;
}

/// The index of the first of the largest outputs, or the one output on the action's scale.
template <std::size_t outputs>
HWY_INLINE Vec action_of(const Vecs<outputs>& out, float bound) {
  if (outputs == 1) return splat(bound) * out[0];
  Vec action = splat(0);
  Vec top = out[0];
  BROOD_UNROLL
  for (std::size_t k = 1; k < outputs; ++k) {
    action = hn::IfThenElse(out[k] > top, splat(static_cast<float>(k)), action);
    top = at_least(top, out[k]);
  }
  return action;
}

/// The returns of the episodes in the lanes that are `alive`.
template <class Dynamics, class Policy>
HWY_INLINE Vec play_lanes(Dynamics dynamics, Mask alive, const Policy& policy) {
  Vec total = splat(0);
  for (std::size_t t = 0; t < Dynamics::rules.step_limit && !hn::AllFalse(tag, alive); ++t) {
    const auto out = policy(scaled_observation(dynamics));
    Step step = dynamics.step(action_of(out, Dynamics::rules.action_bound));
    BROOD_UNROLL
    for (const Vec& output : out) step.reward = fma(output, splat(0), step.reward);  // keeps a NaN
    total = total + hn::IfThenElseZero(alive, step.reward);
    alive = hn::AndNot(step.terminated, alive);
  }
  return total;
}

/// Up to a vector of episodes. Part i of their start states is at starts[i * step].
template <class Dynamics>
HWY_NOINLINE void play_vector(const Layout& layout, const float* genes, Weights weights,
                              const float* starts, std::size_t step, std::span<float> returns) {
  constexpr std::size_t outputs = Dynamics::rules.outputs();
  constexpr Activation output = Dynamics::rules.output();
  Dynamics dynamics;
  BROOD_UNROLL
  for (std::size_t i = 0; i < dynamics.state.size(); ++i)
    dynamics.state[i] = load(starts + i * step);
  const std::size_t count = std::min(lanes, returns.size());
  const auto follow = [&](const auto& policy) BROOD_INLINED {
    store_some(play_lanes(dynamics, hn::FirstN(tag, count), policy), returns.data(), count);
  };

  const std::size_t hidden = layout.layers.front().neurons;
  if (layout.layers.size() != 2 || layout.layers.front().activation != Activation::tanh) {
    follow([&, scratch = layer_scratch(layout)](const auto& in)
               BROOD_INLINED { return any_policy<outputs>(layout, genes, in, scratch, weights); });
  } else if (weights == Weights::shared) {
    follow([=](const auto& in) BROOD_INLINED {
      return shallow_policy<Weights::shared, outputs>(hidden, genes, in, output);
    });
  } else {
    follow([=](const auto& in) BROOD_INLINED {
      return shallow_policy<Weights::by_lane, outputs>(hidden, genes, in, output);
    });
  }
}

template <class Dynamics>
void play(const Layout& layout, const float* genes, const float* starts, std::span<float> returns) {
  for (std::size_t at = 0; at < returns.size(); at += lanes)
    play_vector<Dynamics>(layout, genes, Weights::shared, starts + at,
                          round_up_to_line(returns.size()), returns.subspan(at));
}

/// A vector of each gene and then of each part of the start state, for the pairs of policy and
/// episode from `first` on.
HWY_NOINLINE const float* fill_lanes(std::span<const LossRequest> group, std::size_t episodes,
                                     std::size_t first, const float* starts, std::size_t parts) {
  const std::size_t genes = group.front().genes.size();
  float* to = scratch<Environment>((genes + parts) * lanes).data();
  transpose_lanes([&](std::size_t n) { return group[(first + n) / episodes].genes.data(); },
                  group.size() * episodes - first, genes, to, lanes);
  for (std::size_t n = 0; n < lanes; ++n)
    for (std::size_t i = 0; i < parts; ++i)
      to[(genes + i) * lanes + n] = starts[i * round_up_to_line(episodes) + (first + n) % episodes];
  return to;
}

template <class Dynamics>
void play_side_by_side(const Layout& layout, std::span<const LossRequest> group,
                       const float* starts, std::span<float> returns) {
  for (std::size_t at = 0; at < returns.size(); at += lanes) {
    const float* genes =
        fill_lanes(group, returns.size() / group.size(), at, starts, Dynamics::rules.start.size());
    play_vector<Dynamics>(layout, genes, Weights::by_lane, genes + layout.size() * lanes, lanes,
                          returns.subspan(at));
  }
}

template <class Dynamics>
Transition step_once(std::span<const float> state, float action) {
  Dynamics dynamics;
  for (std::size_t i = 0; i < dynamics.state.size(); ++i) dynamics.state[i] = splat(state[i]);
  const Step step = dynamics.step(splat(action));
  const auto seen = dynamics.observe();
  Transition result{.reward = hn::GetLane(step.reward),
                    .terminated = hn::AllTrue(tag, step.terminated)};
  for (std::size_t i = 0; i < dynamics.state.size(); ++i)
    result.state[i] = hn::GetLane(dynamics.state[i]);
  for (std::size_t i = 0; i < seen.size(); ++i) result.observation[i] = hn::GetLane(seen[i]);
  return result;
}

template <class... Dynamics>
constexpr std::array table{Environment{Dynamics::rules, play<Dynamics>, play_side_by_side<Dynamics>,
                                       step_once<Dynamics>}...};

}  // namespace

std::span<const Environment> target_environments() {
  return table<CartPole, Acrobot, MountainCar<false>, MountainCar<true>, Pendulum, DoublePole>;
}

}  // namespace brood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace brood {

HWY_EXPORT(target_environments);

std::span<const Environment> environments() { return HWY_DYNAMIC_DISPATCH(target_environments)(); }

const Environment& environment_named(std::string_view name) {
  return *std::ranges::find(environments(), name,
                            [](const Environment& each) { return each.rules.name; });
}

}  // namespace brood
#endif
