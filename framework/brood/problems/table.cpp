#include <algorithm>
#include <memory>
#include <optional>

#include "brood/data/examples.hpp"
#include "brood/plugin.hpp"
#include "brood/problems/tally.hpp"

namespace brood {
namespace {

/// In the order of Objective.
std::vector<std::string> objective_names() {
  std::vector<std::string> names;
  for (int i = 0; i <= static_cast<int>(Objective::absolute_error); ++i)
    names.push_back(name_of(static_cast<Objective>(i)));
  return names;
}

/// Classification or regression on a user's file.
struct TableProblem {
  static constexpr bool reads_data_option = true;

  ExampleOptions options;
  std::string objective = "loss";
  std::optional<Encoding> adopted;
  std::unique_ptr<const Examples> examples;
  Facts known_facts;

  void declare(Parameters& parameters) {
    options.declare(parameters);
    parameters.add_choice("objective", objective, objective_names(),
                          "what training optimises; only the loss has a gradient");
  }

  /// Before prepare: reads the file as a saved model does, instead of fitting an encoding to it.
  void adopt_encoding(const std::string& encoding_json) {
    adopted = encoding_from_json(encoding_json);
  }

  void prepare(const Facts&) {
    examples = std::make_unique<const Examples>(options, adopted);
    options = examples->options();
    const std::size_t classes = examples->target().classes.size();
    if (objective != "loss" && (objective == "absolute_error") != (classes == 0))
      throw InputError("the objective " + objective + " does not fit " + options.task +
                           ", the task of " + options.data + "; see --task",
                       "objective");
    known_facts.inputs = examples->nominal_inputs();
    known_facts.outputs = std::max(classes, examples->target().columns.size());
    known_facts.output = classes > 0 ? Activation::softmax : Activation::linear;
    known_facts.differentiable = objective == "loss";
    if (objective != "loss")
      known_facts.why_no_gradient = "the objective is " + objective + ", and only the loss has one";
    known_facts.rows = examples->sizes()[0];
    known_facts.has_validation = examples->sizes()[1] > 0;
  }

  int revision() const { return examples->revision(); }
  Facts facts() const { return known_facts; }
  std::string describe() const { return examples->describe(); }

  void network(NetworkSettings& settings) const {
    settings.hidden = {32};
    settings.activation = "relu";
    settings.init = "xavier";
  }

  Dataset dataset(std::uint64_t seed) const {
    Dataset dataset = examples->dataset(seed);
    const std::vector<std::string> names = objective_names();
    dataset.objective = static_cast<Objective>(std::ranges::find(names, objective) - names.begin());
    return dataset;
  }
};

}  // namespace
}  // namespace brood

BROOD_PLUGIN(registry) {
  registry.add<brood::TableProblem>("table", "Classification or regression on a table in a file");
}
