#pragma once

#include <cstddef>

#include "brood/sdk/facts.hpp"

namespace brood {

/// The kinds of problem that want different settings.
enum class Regime {
  exact_fit,     ///< Training rows alone.
  generalising,  ///< Rows, with validation rows to choose the model.
  episodic,      ///< A noisy fitness: episodes that start at random.
  function       ///< A fitness that never varies, of a network or of a plain vector.
};

/// What every trainer without gradients, and every operator, takes its defaults from. So a
/// comparison of defaults is on the same batches, with the same restarts and at the same scale.
struct Defaults {
  Regime regime = Regime::function;
  std::size_t batch = 0;  ///< Rows or episodes in a fitness call; 0 for all, or the problem's.
  bool restarts = false;  ///< Whether a search that is stuck starts afresh.
  /// A factor on every step size: 1 for a network, half the width of a plain vector's bounds, and a
  /// tenth of that from a saved model.
  float scale = 1;

  /// The standard deviation of a good mutation of every gene, with `scale` applied.
  float gene_noise = 0;
  /// The same as a change of one neuron's sum, to which each of its weights adds a share.
  float neuron_noise = 0;
  float rank_gap = 0;                ///< See ProbedSize.
  const char* mutation = "probing";  ///< The strategies follow it in taking noise of low rank.
  std::size_t largest_family = 4;

  // The GA's; see EvolutionSettings.
  std::size_t population = 0;
  const char* selection = "";
  std::size_t patience = 0;
  float momentum = 0;
  float step = 1;
  float step_decay = 0;
  float max_step = 0;
  float weight_decay = 0;
  float average = 0;
  const char* elitism = "best";

  /// The children that share their input factors, in a population of this size.
  std::size_t family(std::size_t children) const;
};

Defaults defaults_for(const Facts& facts);

/// The budget of a trainer without gradients: about three seconds of one fast core, in round
/// figures. On a generalising problem that is the time with low-rank children, but at most 8 times
/// the evaluations that written-out ones would get.
double default_evaluations(const Facts& facts, const Layout& layout);
double default_dense_evaluations(const Facts& facts);

/// To two significant digits, so that people can read a default.
float two_digits(double value);

}  // namespace brood
