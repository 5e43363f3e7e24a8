#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

#include "brood/core/layout.hpp"
#include "brood/core/loss_request.hpp"

namespace brood {

/// The network sees (value - centre) / scale.
struct Observation {
  std::string_view name;
  float scale = 1;
  float centre = 0;
};

struct Interval {
  float low = 0;
  float high = 0;
};

/// All of a control task but its dynamics.
struct Rules {
  std::string_view name;
  std::string_view summary;
  std::span<const Observation> observations;
  std::span<const Interval> start;  ///< Each part of the state starts uniform in its interval.
  std::size_t choices = 0;          ///< The number of discrete actions, or 0 for a real one.
  float action_bound = 1;           ///< A real action is this times a tanh output.
  std::size_t step_limit = 0;
  float threshold = 0;  ///< The mean return that counts as solved.
  // The default network.
  std::size_t hidden = 16;
  float init_range = 1;

  constexpr std::size_t outputs() const { return choices > 0 ? choices : 1; }
  constexpr Activation output() const {
    return choices > 0 ? Activation::softmax : Activation::tanh;
  }
};

/// One step, as Gymnasium reports it, with the state behind it. Unused places are 0.
struct Transition {
  std::array<float, 6> state{};
  std::array<float, 6> observation{};  ///< Not scaled.
  float reward = 0;
  bool terminated = false;
};

/// A control task, with the kernels of one instruction set.
struct Environment {
  Rules rules;
  /// Plays an episode for each of `returns`, which is NaN where an output was not finite.
  /// `starts` is [part of the state][episode], with each row padded to whole lines.
  void (*play)(const Layout& layout, const float* genes, const float* starts,
               std::span<float> returns);
  /// The same episodes for each of a group, with a lane for each pair of policy and episode.
  /// `returns` is [policy][episode].
  void (*play_side_by_side)(const Layout& layout, std::span<const LossRequest> group,
                            const float* starts, std::span<float> returns);
  /// One step of the same dynamics, for checking them. A discrete action is its index.
  Transition (*step)(std::span<const float> state, float action);
};

/// Every control task, on the instruction set now in use.
std::span<const Environment> environments();
/// The one with this name, which must exist.
const Environment& environment_named(std::string_view name);

}  // namespace brood
