#include "brood/run/budget.hpp"

namespace brood {

void Budget::declare(Parameters& parameters) {
  parameters
      .add("evaluations", evaluations, {1e-6, 1e15},
           "forward passes over the training rows, or episodes")
      .zero_word = "none";
  parameters.add("generations", generations, {1, 1e15}, "generations after the first population")
      .zero_word = "none";
  parameters.add("epochs", epochs, {1, 1e15}, "passes of a gradient trainer over the training rows")
      .zero_word = "none";
  parameters.add("seconds", seconds, {1e-6, 1e9}, "wall time").zero_word = "none";
  parameters.add("stop_when_solved", stop_when_solved, "end as soon as the problem is solved");
  parameters
      .add("goal", goal, {-1e300, 1e300},
           "a loss that counts as solved, on validation data if there is any")
      .neutral = std::vector<Value>();
  Parameter& cost = parameters.add(
      "model_selection_cost", model_selection_cost, {1e-3, 1e3, true},
      "the most that choosing the model may cost, as a share of the evaluations (default: 0.2 on "
      "episodes, unlimited on rows)");
  cost.zero_word = "unlimited";
  cost.neutral = cost.zero_word;
}

bool Budget::is_limit(std::string_view name) {
  return name == "evaluations" || name == "generations" || name == "epochs" || name == "seconds";
}

}  // namespace brood
