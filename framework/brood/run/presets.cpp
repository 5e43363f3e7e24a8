#include "brood/run/presets.hpp"

namespace brood {

const std::vector<Preset>& presets() {
  static const std::vector<Preset> all{
      {"classic", "the textbook GA for the multiplication table", R"({
        "network": {"hidden": [24, 24, 24], "activation": "sigmoid", "init": "uniform", "init_range": 1},
        "trainer": {"name": "ga", "patience": "never", "momentum": 0, "step": 1, "step_decay": 0,
                    "weight_decay": 0, "average": 0, "population": 1024, "batch": "all",
                    "selection": {"name": "truncation", "parents": 32},
                    "crossover": {"name": "weighted", "domination": 0.6},
                    "mutation": {"name": "uniform", "rate": 0.1, "range": 0.5},
                    "elitism": {"name": "best", "count": 6}},
        "budget": {"generations": 100}})"},
      // Such et al., 2017 (arXiv:1712.06567). The numbers are the Atari settings in the authors'
      // code, as is the initialisation. This sigma was chosen for very large networks.
      {"deep_ga", "Deep GA: truncation, Gaussian noise, and an elite chosen on more episodes", R"({
        "network": {"init": "normal", "init_range": 1},
        "trainer": {"name": "ga", "patience": "never", "momentum": 0, "step": 1, "step_decay": 0,
                    "weight_decay": 0, "average": 0, "population": 1000, "inheritance": 0,
                    "selection": {"name": "truncation", "parents": 20, "elite": true},
                    "crossover": {"name": "none"},
                    "mutation": {"name": "gaussian", "sigma": 0.002, "rate": 1},
                    "elitism": {"name": "retest", "candidates": 10, "repeats": 30}}})"},
      // Morse and Stanley, 2016. The numbers are the defaults in the authors' code, where the
      // mutation's `generations` is the length of the run.
      {"leea", "LEEA: batches of two rows, with fitness inherited from the parents", R"({
        "network": {"init": "uniform", "init_range": 1},
        "trainer": {"name": "ga", "patience": "never", "momentum": 0, "step": 1, "step_decay": 0,
                    "weight_decay": 0, "average": 0, "population": 1000, "batch": 2,
                    "inheritance": 0.8,
                    "selection": {"name": "leea", "fraction": 0.4, "asexual": 0.5,
                                  "scaling": "none"},
                    "crossover": {"name": "uniform", "rate": 0.5},
                    "mutation": {"name": "annealed", "rate": 0.04, "range": 0.03, "crossed": false,
                                 "final": 0.01, "generations": 2000000},
                    "elitism": {"name": "none"}}})"},
      {"backprop", "the textbook backpropagation run for the multiplication table", R"({
        "network": {"hidden": [16, 16], "activation": "sigmoid", "init": "uniform", "init_range": 1},
        "trainer": {"name": "sgd", "learning_rate": 0.4, "momentum": 0.95, "batch": 1, "l2": 0,
                    "dropout": 0},
        "budget": {"epochs": 10000}})"},
      // Gomez, Schmidhuber and Miikkulainen, 2008. The noise's scale is that of Gomez's program;
      // the other numbers are unconfirmed. See docs/rivals.md.
      {"cosyne", "CoSyNE: Cauchy noise, and survivors that trade single weights", R"({
        "network": {"init": "uniform", "init_range": 1},
        "trainer": {"name": "cosyne", "patience": "never", "population": 30, "batch": "all",
                    "shuffle": 1,
                    "selection": {"name": "truncation"},
                    "crossover": {"name": "one_point"},
                    "mutation": {"name": "cauchy", "scale": 0.3, "rate": 0.3},
                    "elitism": {"name": "steady_state"}}})"},
      {"online_sgd", "plain online SGD from uniform weights", R"({
        "network": {"init": "uniform", "init_range": 1},
        "trainer": {"name": "sgd", "learning_rate": 0.25, "momentum": 0.1, "batch": 1, "l2": 0,
                    "dropout": 0}})"},
  };
  return all;
}

}  // namespace brood
