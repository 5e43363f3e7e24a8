// The default genetic algorithm: which operators it is made of, and how large it is.

#include "brood/trainers/genetic/settings.hpp"

#include <algorithm>
#include <cmath>

#include "brood/sdk/defaults.hpp"

namespace brood {

void EvolutionSettings::adapt(const Facts& facts) {
  crossover = {"centroid"};
  const Defaults defaults = defaults_for(facts);
  selection = {defaults.selection};
  mutation = {defaults.mutation};
  elitism = {defaults.elitism};
  population = defaults.population;
  batch = defaults.batch;
  patience = defaults.patience;
  momentum = defaults.momentum;
  step_length = defaults.step;
  step_decay = defaults.step_decay;
  max_step = defaults.max_step;
  weight_decay = defaults.weight_decay;
  average = defaults.average;
}

/// The mean of more children has less noise, so it bears a longer step.
float EvolutionSettings::chosen_step() const {
  const auto size = static_cast<double>(population);
  if (step_length > 0) return step_length;
  return two_digits(std::clamp(std::min(size / 8, 2.7 * std::sqrt(size)), 1.0, 1000.0));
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
  parameters.add("momentum", momentum, {0, 2},
                 "the mean multiple of the parents' recent path that each child gains; 0 for none");
  parameters
      .add("step", step_length, {0.001, 1000, true},
           "how far the children start from the population's mean towards that of the "
           "selected; 1 is all the way, and auto an eighth of the population, at most 2.7 times "
           "its root")
      .zero_word = "auto";
  parameters.add("step_decay", step_decay, {0, 1},
                 "the step is divided by sqrt(1 + step_decay * generation)");
  parameters
      .add("max_step", max_step, {1e-9, 1e9, true},
           "with a step above 1, the furthest that it moves a neuron's weights, as a root mean "
           "square; it shrinks as the step does")
      .zero_word = "unlimited";
  parameters.add("weight_decay", weight_decay, {0, 10},
                 "pulls the weights towards 0; 1 cancels the growth of random drift");
  parameters.add("average", average, {0, 1},
                 "the model is the parents' mean over this last share of the run; with 0 it is the "
                 "best individual");
  parameters.add_component("selection", selection, Kind::selection, "chooses the parents");
  parameters.add_component("crossover", crossover, Kind::crossover, "makes a child of parents");
  parameters.add_component("mutation", mutation, Kind::mutation, "changes each child");
  parameters.add_component("elitism", elitism, Kind::elitism, "chooses who survives");
}

}  // namespace brood
