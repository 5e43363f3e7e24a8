// The default genetic algorithm: which operators it is made of, and how large it is.

#include "brood/trainers/genetic/settings.hpp"

namespace brood {

void EvolutionSettings::adapt(const Facts& facts) {
  selection = {"truncation"};
  crossover = {"centroid"};
  mutation = {"probing"};
  elitism = {"best"};

  // An exact fit wants many quick generations. Where the model must generalise, or the landscape is
  // rugged, more individuals are worth more.
  const bool generalises = facts.rows > 0 && facts.has_validation;
  population = facts.rows == 0 ? 32 : generalises ? 64 : 16;
  if (generalises && facts.rows > 384) batch = 192;
  if (facts.rows == 0) patience = 20;
}

void EvolutionSettings::declare(Parameters& parameters) {
  parameters.add("population", population, {2, 1e7, true}, "individuals");
  parameters
      .add("batch", batch, {1, 1e9, true},
           "rows or episodes in a fitness call, drawn afresh for each generation")
      .zero_word = "all";
  parameters.add("inheritance", inheritance, {0, 0.999},
                 "the share of a child's fitness that is its parents' mean");
  parameters
      .add("patience", patience, {1, 1e9, true},
           "generations without progress after which the population is drawn afresh")
      .zero_word = "never";
  parameters.add_component("selection", selection, Kind::selection, "chooses the parents");
  parameters.add_component("crossover", crossover, Kind::crossover, "makes a child of parents");
  parameters.add_component("mutation", mutation, Kind::mutation, "changes each child");
  parameters.add_component("elitism", elitism, Kind::elitism, "chooses who survives");
}

}  // namespace brood
