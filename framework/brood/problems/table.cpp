#include <algorithm>
#include <memory>

#include "brood/data/examples.hpp"
#include "brood/plugin.hpp"

namespace brood {
namespace {

/// In the order of Objective.
const std::vector<std::string>& objective_names() {
  static const std::vector<std::string> names{"loss", "accuracy", "balanced_accuracy", "f1",
                                              "absolute_error"};
  return names;
}

/// Classification or regression on a user's file.
struct TableProblem {
  static constexpr bool reads_data_option = true;

  ExampleOptions options;
  std::string objective = "loss";
  std::unique_ptr<const Examples> examples;
  Facts known_facts;

  void declare(Parameters& parameters) {
    options.declare(parameters);
    parameters.add_choice("objective", objective, objective_names(),
                          "what training optimises; only the loss has a gradient");
  }

  void prepare(const Facts&) {
    examples = std::make_unique<const Examples>(options);
    options = examples->options();
    const std::size_t classes = examples->target().classes.size();
    if (objective != "loss" && (objective == "absolute_error") != (classes == 0))
      throw InputError("the objective " + objective + " does not fit " + options.task +
                           ", the task of " + options.data + "; see --task",
                       "objective");
    known_facts.inputs = examples->nominal_inputs();
    known_facts.outputs = std::max<std::size_t>(classes, 1);
    known_facts.output = classes > 0 ? Activation::softmax : Activation::linear;
    known_facts.differentiable = objective == "loss";
    if (objective != "loss")
      known_facts.why_no_gradient = "the objective is " + objective + ", and only the loss has one";
    known_facts.rows = examples->sizes()[0];
    known_facts.has_validation = examples->sizes()[1] > 0;
  }

  Facts facts() const { return known_facts; }
  std::string describe() const { return examples->describe(); }

  void network(NetworkSettings& settings) const {
    settings.hidden = {32};
    settings.activation = "relu";
    settings.init = "xavier";
  }

  Dataset dataset(std::uint64_t seed) const {
    Dataset dataset = examples->dataset(seed);
    dataset.objective = static_cast<Objective>(std::ranges::find(objective_names(), objective) -
                                               objective_names().begin());
    return dataset;
  }
};

}  // namespace
}  // namespace brood

BROOD_PLUGIN(registry) {
  registry.add<brood::TableProblem>("table",
                                    "Classification or regression on a file of delimited text");
}
