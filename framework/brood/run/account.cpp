#include "brood/run/account.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "brood/problems/function_task.hpp"
#include "brood/problems/packed_descent.hpp"

namespace brood {
namespace {

std::string weight_ranges(const Layout& layout, ConstGenes genes) {
  std::vector<float> weights;
  std::vector<float> biases;
  for (const Layer& layer : layout.layers)
    for (std::size_t n = 0; n < layer.neurons; ++n) {
      const ConstGenes neuron = layer.neuron(genes, n);
      weights.insert(weights.end(), neuron.begin(), neuron.end() - 1);
      biases.push_back(neuron.back());
    }
  return fmt::format("weights from {:.4g} to {:.4g}; biases from {:.4g} to {:.4g}\n",
                     std::ranges::min(weights), std::ranges::max(weights), std::ranges::min(biases),
                     std::ranges::max(biases));
}

std::string score_line(const char* split, const Json& score) {
  if (score.is_null()) return {};
  std::string line = fmt::format("{:<12}loss {:<12.5g}", split, score["loss"].get<double>());
  for (const auto& [name, value] : score.items())
    if (name != "loss" && value.is_number())
      line += name == "accuracy" || name == "guessing"
                  ? fmt::format("  {} {:.1f}%", name, 100 * value.get<double>())
                  : fmt::format("  {} {:.4g}", name, value.get<double>());
  return line.erase(line.find_last_not_of(' ') + 1) + '\n';
}

}  // namespace

std::string description_of(const Problem& problem) {
  const std::string text = problem.describe();
  return text.empty() || text.ends_with('\n') ? text : text + '\n';
}

std::string account_of(const Plan& plan) {
  std::string text = description_of(*plan.problem);
  // A table's inputs follow from each seed's training rows; its facts only estimate them.
  const bool is_table =
      plan.registry->find(Kind::problem, plan.config.at("problem").at("name").get<std::string>())
          .traits.reads_data_option;
  text +=
      fmt::format("{:<12}{}", "network", is_table ? "inputs" : std::to_string(plan.facts.inputs));
  for (const std::size_t width : plan.network.hidden) text += fmt::format("-{}", width);
  text += fmt::format("-{}, {} hidden, {} output\n", plan.facts.outputs, plan.network.activation,
                      name_of(plan.facts.output));

  Spec trainer{plan.trainer.name};
  std::string parts;
  for (const Setting& setting : plan.trainer.settings) {
    if (std::holds_alternative<Spec>(setting.value))
      parts += fmt::format("{:<11} {}\n", setting.key, to_text(setting.value));
    else
      trainer.settings.push_back(setting);
  }
  text += fmt::format("{:<12}{}\n{}{:<11}", "trainer", to_text(trainer), parts, "budget");
  for (const auto& [name, limit] : plan.config["budget"].items())
    if (limit.is_number()) text += fmt::format(" {} {}", limit.dump(), name);
  return text + (plan.budget.stop_when_solved ? ", or until solved\n" : "\n");
}

std::string account_of(const Plan& plan, const Outcome& outcome) {
  const Json& record = outcome.record;
  CheckedNetwork network(thread_backprop(outcome.layout, outcome.weights), false);
  std::string text = plan.problem->show(network) + weight_ranges(outcome.layout, outcome.weights);
  text += fmt::format("{:.10g} evaluations in {} {} and {:.3g} s",
                      record["evaluations"].get<double>(), record["iterations"].dump(),
                      plan.profile.counts_epochs ? "epochs" : "generations",
                      record["seconds"].get<double>());
  if (!record["solved_at"].is_null())
    text += fmt::format("; solved after {:.10g}", record["solved_at"].get<double>());
  else if (record["solvable"].get<bool>())
    text += "; not solved";
  text += '\n';
  for (const char* split : {"train", "validation", "test"})
    text += score_line(split, record[split]);
  return text + fmt::format("{:<12}{}\n", "fingerprint", record["fingerprint"].get<std::string>());
}

}  // namespace brood
