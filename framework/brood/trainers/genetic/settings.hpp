#pragma once

#include <cstddef>

#include "brood/sdk/registry.hpp"

namespace brood {

/// The parameters of a genetic algorithm, for every trainer that is built from one.
struct EvolutionSettings {
  static constexpr int revision = 2;
  static constexpr auto family = TrainerFamily::genetic;

  std::size_t population = 64;
  std::size_t batch = 0;
  float inheritance = 0;
  std::size_t patience = 0;
  // See Centre. As they stand here, they change nothing.
  float momentum = 0;
  float step_length = 1;  ///< 0 for one that follows the population.
  float step_decay = 0;
  float max_step = 0;
  float weight_decay = 0;
  float average = 0;
  Spec selection, crossover, mutation, elitism;

  void adapt(const Facts& facts);
  /// Leaves a child as the operators made it, and makes the best individual the model.
  void use_operators_alone() {
    momentum = step_decay = max_step = weight_decay = average = 0, step_length = 1;
  }
  void declare(Parameters& parameters);
  void prepare(const Facts&) { step_length = chosen_step(); }
  float chosen_step() const;
  TrainerProfile profile(const Facts&) const { return {.population = population, .batch = batch}; }
};

}  // namespace brood
