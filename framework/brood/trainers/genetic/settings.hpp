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
  Spec selection, crossover, mutation, elitism;

  void adapt(const Facts& facts);
  void declare(Parameters& parameters);
  TrainerProfile profile(const Facts&) const { return {.population = population, .batch = batch}; }
};

}  // namespace brood
