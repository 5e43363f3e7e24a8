// The table of defaults. docs/training.md says how it was tuned.

#include "brood/sdk/defaults.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "brood/core/rounding.hpp"

namespace brood {
namespace {

Regime regime_of(const Facts& facts) {
  if (facts.rows == 0) return facts.noisy ? Regime::episodic : Regime::function;
  constexpr std::size_t most_rows_to_fit = 2048;
  return facts.has_validation || facts.rows > most_rows_to_fit ? Regime::generalising
                                                               : Regime::exact_fit;
}

/// In a long episode most policies fail alike, and only wide noise finds one that does not.
bool has_plateaus(const Facts& facts) {
  constexpr std::size_t long_episode = 50;
  return facts.rows == 0 && !facts.is_vector() && !facts.differentiable &&
         facts.steps >= long_episode;
}

/// `cost` is the multiply-adds of one row or step.
double affordable_evaluations(const Facts& facts, double cost, double most = 1e6) {
  const auto passes = static_cast<double>(facts.rows > 0 ? facts.rows + 32 : facts.steps);
  return std::clamp(to_digits(2.5e11 / (cost * passes), 2), 2000.0, most);
}

/// In the order of Regime. `gene_noise` is here a share of what `neuron_noise` comes to.
const std::array<Defaults, 4> table{{
    // Many quick generations, whose momentum follows a narrow valley.
    {.regime = Regime::exact_fit,
     .gene_noise = 1,
     .neuron_noise = 0.2F,
     .rank_gap = 0.25F,
     .mutation = "low_rank",
     .population = 11,
     .selection = "log_rank",
     .momentum = 0.35F},
    // Long, noisy steps that keep exploring, and a model that averages their noise away.
    {.regime = Regime::generalising,
     .batch = 128,
     .gene_noise = 1,
     .neuron_noise = 0.05F,
     .rank_gap = 0.25F,
     .mutation = "low_rank",
     .selection = "rank",
     .step = 0,
     .average = 0.15F,
     .elitism = "none"},
    // The model is an average, so that it is no lucky individual.
    {.regime = Regime::episodic,
     .restarts = true,
     .gene_noise = 0.5F,
     .neuron_noise = 0.4F,
     .rank_gap = 0.25F,
     .population = 24,
     .selection = "log_rank",
     .patience = 20,
     .momentum = 0.22F,
     .average = 0.1F},
    // Short, greedy attempts, of which the best is kept.
    {.regime = Regime::function,
     .restarts = true,
     .gene_noise = 0.5F,
     .neuron_noise = 0.4F,
     .rank_gap = 0.25F,
     .population = 24,
     .selection = "truncation",
     .patience = 8,
     .momentum = 0.25F},
}};

}  // namespace

Defaults defaults_for(const Facts& facts) {
  Defaults defaults = table[static_cast<int>(regime_of(facts))];
  if (facts.inputs > 256) defaults.largest_family = 8;
  if (defaults.regime == Regime::generalising) {
    defaults.population = facts.rows <= 2000 ? 128 : facts.rows <= 20'000 ? 256 : 512;
    if (facts.rows <= 2000) defaults.batch = 64;
    defaults.step_decay = two_digits(3.3e-8 * defaults.population * defaults.batch);
    defaults.max_step = two_digits(0.004 * std::sqrt(defaults.population));
    // As Adam's l2 does, it grows with sqrt(inputs) / rows.
    const double sparseness = 1600 * std::sqrt(facts.inputs) / static_cast<double>(facts.rows);
    defaults.weight_decay = two_digits(std::clamp(std::pow(sparseness, 0.4), 0.8, 6.0));
    // An objective such as accuracy has plateaus, and does not resist a decay.
    if (!facts.differentiable) {
      defaults.neuron_noise = 0.5F;
      defaults.max_step = 0.35F;
      defaults.step_decay = 0.003F;
      defaults.weight_decay = 0.8F;
    }
  }
  if (facts.rows > 0 && facts.rows <= 2 * defaults.batch) defaults.batch = 0;
  if (has_plateaus(facts)) {
    defaults.neuron_noise = facts.noisy ? 2 : 1.3F;
    if (!facts.noisy) {
      defaults.rank_gap = 0.4F;
      defaults.momentum = 0.3F;
      defaults.step = 1.4F;
      defaults.weight_decay = 0.4F;
    }
  }

  // A gene of a plain vector has a known range, and is one neuron by itself.
  double fan_in = std::max(static_cast<double>(facts.inputs + 1), std::sqrt(facts.weights));
  if (facts.is_vector()) {
    defaults.scale = facts.bounds.width() / 2;
    defaults.gene_noise = 0.1F;
    fan_in = 1;
    defaults.selection = "log_rank";
    if (!facts.noisy) defaults.population = 16, defaults.patience = 20;
    // With more genes a shape takes too long to learn, and costs more than a cheap fitness does.
    if (!facts.noisy && facts.weights >= 2 && facts.weights <= 40) {
      defaults.mutation = "correlated";
      if (facts.weights >= 5) defaults.population = 24;
    }
  }
  if (facts.warm_start) defaults.scale /= 10;
  defaults.neuron_noise = two_digits(defaults.scale * defaults.neuron_noise);
  defaults.gene_noise = two_digits(defaults.gene_noise * defaults.neuron_noise / std::sqrt(fan_in));
  return defaults;
}

std::size_t Defaults::family(std::size_t children) const {
  // It takes two families to compare two sizes of noise, and several to span many directions.
  if (children < 5) return 1;
  std::size_t size = largest_family;
  while (size > 2 && 8 * size > children) size /= 2;
  return size;
}

double default_dense_evaluations(const Facts& facts) {
  return affordable_evaluations(facts, static_cast<double>(facts.weights) + 200);
}

double default_evaluations(const Facts& facts, const Layout& layout) {
  const double dense = static_cast<double>(facts.weights) + 200;
  if (regime_of(facts) != Regime::generalising) return affordable_evaluations(facts, dense);
  const double cheap =
      dense - static_cast<double>(layout.layers.front().size()) + facts.inputs / 4.0;
  return affordable_evaluations(facts, std::clamp(cheap, dense / 8, dense),
                                facts.inputs < 32 ? 1e6 : 3e6);
}

float two_digits(double value) { return value > 0 ? static_cast<float>(to_digits(value, 2)) : 0; }

}  // namespace brood
