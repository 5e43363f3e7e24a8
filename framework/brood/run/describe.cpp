#include "brood/run/describe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>

#include "brood/problems/functions/network_task.hpp"
#include "brood/records/record.hpp"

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

std::string first_genes(ConstGenes genes) {
  constexpr std::size_t most = 12;
  return fmt::format("{:<12}{:.7g}{}\n", "best",
                     fmt::join(genes.first(std::min(most, genes.size())), ", "),
                     genes.size() > most ? ", ... (--out saves them all)" : "");
}

std::string score_line(records::Part part, const records::Scores& scores, int digits) {
  const std::string loss = fmt::format("{:.{}g}", scores.find("loss")->value, digits);
  std::string line = fmt::format("{:<12}loss {:<12}", name_of(part), loss);
  for (const records::Metric& metric : scores.metrics)
    if (metric.name == "accuracy" && scores.guessing)
      line += fmt::format("  accuracy {:.1f}%  guessing {:.1f}%", 100 * metric.value,
                          100 * *scores.guessing);
    else if (metric.name != "loss")
      line += fmt::format("  {} {:.4g}", metric.name, metric.value);
  return line.erase(line.find_last_not_of(' ') + 1) + '\n';
}

/// Five, or enough to show what the run changed of a loss that carries a large constant.
int loss_digits(const records::Curve& curve) {
  const double last = curve.loss.back();
  const double constant = std::abs(last / (curve.loss.front() - last));
  return std::isfinite(constant) && constant > 10
             ? std::min(16, 5 + static_cast<int>(std::log10(constant)))
             : 5;
}

std::string genome_line(const Plan& plan) {
  const Facts& facts = plan.facts;
  if (facts.is_vector())
    return fmt::format("{:<12}{} genes, from {:g} to {:g}\n", "vector", facts.weights,
                       std::ranges::min(facts.bounds.lower()),
                       std::ranges::max(facts.bounds.upper()));
  if (plan.network.architecture->has_forward())
    return fmt::format("{:<12}{}, {} weights\n", "network", to_text(plan.network.network),
                       facts.weights);
  // A table's inputs follow from each seed's training rows; its facts only estimate them.
  const bool is_table =
      plan.registry->find(Kind::problem, plan.config.at("problem").at("name").get<std::string>())
          .traits.reads_data_option;
  std::string sizes = is_table ? "inputs" : std::to_string(facts.inputs);
  for (const std::size_t width : plan.network.hidden) sizes += fmt::format("-{}", width);
  return fmt::format("{:<12}{}-{}, {} hidden, {} output\n", "network", sizes, facts.outputs,
                     plan.network.activation, name_of(facts.output));
}

std::string budget_line(const Plan& plan) {
  std::string line = fmt::format("{:<11}", "budget");
  for (const auto& [name, limit] : plan.config["budget"].items())
    if (Budget::is_limit(name)) line += fmt::format(" {} {}", limit.dump(), name);
  if (!plan.budget.stop_when_solved) return line + '\n';
  return line + (plan.facts.has_criterion
                     ? ", or until solved\n"
                     : "; it cannot stop early, as the problem has no goal (see --goal)\n");
}

}  // namespace

std::string describe(const Problem& problem) {
  const std::string text = problem.describe();
  return text.empty() || text.ends_with('\n') ? text : text + '\n';
}

std::string describe(const Plan& plan) {
  Spec trainer{plan.trainer.name};
  std::string parts;
  for (const Setting& setting : plan.trainer.settings) {
    if (std::holds_alternative<Spec>(setting.value))
      parts += fmt::format("{:<11} {}\n", setting.key, to_text(setting.value));
    else
      trainer.settings.push_back(setting);
  }
  std::string problem = describe(*plan.problem);
  for (const Sources::File& file : plan.sources.files)  // a pipe is read through a copy
    if (const std::string path = file.content->path(); path.starts_with("/proc/"))
      boost::replace_all(problem, path, file.key.substr(file.key.find('=') + 1));
  return fmt::format("{}{}{:<12}{}\n{}{}", problem, genome_line(plan), "trainer", to_text(trainer),
                     parts, budget_line(plan));
}

std::string describe(const Plan& plan, const Outcome& outcome) {
  const auto record = outcome.record.get<records::Record>();
  std::string text =
      plan.facts.is_vector()
          ? first_genes(outcome.weights)
          : plan.problem->show(*make_network(plan.network, outcome.layout, outcome.weights));
  if (outcome.layout.is_network) text += weight_ranges(outcome.layout, outcome.weights);
  text += fmt::format("{:.10g} evaluations in {} {} and {:.3g} s", record.evaluations,
                      record.iterations, plan.profile.counts_epochs ? "epochs" : "generations",
                      record.seconds);
  if (record.solved_at)
    text += fmt::format("; solved after {:.10g}", *record.solved_at);
  else if (record.solvable)
    text += "; not solved";
  text += '\n';
  if (record.improved == false && !record.solved_at)
    text += "the model never improved: it is the first one that was scored\n";
  using records::Part;
  for (const Part part : {Part::train, Part::validation, Part::test})
    if (const auto& scores = record.scores(part))
      text += score_line(part, *scores, loss_digits(record.curve));
  return text + fmt::format("{:<12}{}\n", "fingerprint", record.fingerprint);
}

}  // namespace brood
