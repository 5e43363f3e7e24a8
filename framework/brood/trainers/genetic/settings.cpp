// The default genetic algorithm: which operators it is made of, and how large it is.

#include "brood/trainers/genetic/settings.hpp"

#include "brood/sdk/defaults.hpp"

namespace brood {

void EvolutionSettings::adapt(const Facts& facts) {
  crossover = {"centroid"};
  elitism = {"best"};

  const Defaults defaults = defaults_for(facts);
  selection = {defaults.selection};
  mutation = {defaults.low_rank ? "low_rank" : "probing"};
  population = defaults.population;
  batch = defaults.batch;
  patience = defaults.patience;
  momentum = defaults.momentum;
  step_length = defaults.step;
  step_decay = defaults.step_decay;
  weight_decay = defaults.weight_decay;
  average = defaults.average;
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
  parameters.add("step", step_length, {0.001, 100, true},
                 "how far the children start from the population's mean towards that of the "
                 "selected; 1 is all the way");
  parameters.add("step_decay", step_decay, {0, 1},
                 "the step is divided by sqrt(1 + step_decay * generation)");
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
