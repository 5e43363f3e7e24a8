#include "operators/stage.hpp"

#include <algorithm>
#include <cmath>

#include "brood/core/vectors.hpp"

namespace brood::testing {

const Registry& builtins() {
  static const Registry registry = builtin_registry();
  return registry;
}

std::vector<std::string> names_of(Kind kind) {
  std::vector<std::string> names;
  for (const Registry::Entry& entry : builtins().entries())
    if (entry.kind == kind) names.push_back(entry.name);
  return names;
}

void PlainEvaluator::score(std::span<LossRequest> requests) const {
  for (LossRequest& each : requests) each.exact_loss = each.loss = dot(each.genes, each.genes) / 2;
}

float PlainEvaluator::gradient(ConstGenes genes, Genes gradient) const {
  std::ranges::copy(genes, gradient.begin());
  return loss(genes, {});
}

std::vector<double> PlainEvaluator::forward(ConstGenes genes,
                                            const std::vector<float>& input) const {
  std::vector<double> values(input.begin(), input.end());
  for (const Layer& layer : network.layers) {
    const std::size_t first = values.size() - layer.inputs;
    for (std::size_t n = 0; n < layer.neurons; ++n) {
      const ConstGenes weights = layer.neuron(genes, n);
      double sum = weights.back();
      for (std::size_t i = 0; i < layer.inputs; ++i) sum += weights[i] * values[first + i];
      values.push_back(layer.activation == Activation::tanh ? std::tanh(sum) : sum);
    }
  }
  return {values.begin() + std::ssize(input), values.end()};
}

void PlainEvaluator::activations(ConstGenes genes, std::size_t rows, std::span<float> out) const {
  for (std::size_t row = 0; row < rows; ++row) {
    const std::vector<double> values = forward(genes, inputs[row]);
    for (std::size_t n = 0; n < values.size(); ++n)
      out[n * rows + row] = static_cast<float>(values[n]);
  }
}

void PlainEvaluator::output_gradient(ConstGenes genes, std::size_t output, std::size_t rows,
                                     Genes gradient) const {
  const std::size_t neuron = network.neurons() - network.outputs() + output;
  for (std::size_t j = 0; j < genes.size(); ++j) {
    std::vector<float> moved(genes.begin(), genes.end());
    moved[j] += 1;
    double sum = 0;
    for (std::size_t row = 0; row < rows; ++row)
      sum += forward(moved, inputs[row])[neuron] - forward(genes, inputs[row])[neuron];
    gradient[j] = static_cast<float>(sum);
  }
}

Group::Group(std::vector<float> group_losses, std::size_t genes)
    : losses(std::move(group_losses)), ages(losses.size()) {
  for (std::size_t i = 0; i < losses.size(); ++i) rows.emplace_back(genes, static_cast<float>(i));
}

Population Group::view(std::size_t genes) {
  pointers.resize(rows.size());
  std::ranges::transform(rows, pointers.begin(), [](auto& row) { return row.data(); });
  exact_losses.assign(losses.begin(), losses.end());
  return {{pointers, exact_losses, losses, ages, genes, genes, rows.front().size() - genes}, 0, 0};
}

Stage::Stage(std::vector<float> losses, std::size_t inputs, const std::vector<std::size_t>& hidden,
             std::size_t outputs)
    : parents({}, 0) {
  evaluator.network = Layout(inputs, hidden, outputs, Activation::tanh, Activation::linear);
  evaluator.inputs.assign(20, std::vector<float>(inputs));
  for (auto& input : evaluator.inputs) random.fill_normal(input);
  evaluator.known = {.differentiable = true,
                     .rows = 20,
                     .weights = genes(),
                     .population = losses.size(),
                     .batch = 20};
  parents = Group(std::move(losses), genes());
}

Generation Stage::generation() {
  return {.evaluator = evaluator,
          .layout = evaluator.network,
          .population = parents.view(genes()),
          .state = run_state,
          .number = number,
          .children = children,
          .parents_per_child = parents_per_child,
          .selected = selected,
          .mean_of_parents = parents.rows.front()};
}

std::vector<Index> Stage::select(const std::string& spec, std::size_t slots) {
  std::vector<Index> chosen(slots);
  const auto selection = make<Selection>(spec);
  selection->select(generation(), chosen, random);
  return chosen;
}

std::vector<double> Stage::shares(const std::string& spec, std::size_t slots) {
  std::vector<double> result(parents.losses.size());
  for (const Index place : select(spec, slots)) result.at(place) += 1.0 / slots;
  return result;
}

std::vector<float> Stage::cross(const std::string& spec) {
  std::vector<float> child(genes(), NAN);
  const auto crossover = make<Crossover>(spec);
  crossover->cross({generation(), 0, child_state}, child, random);
  return child;
}

std::vector<float> Stage::mutate(const Mutation& mutation, std::size_t child, float start) {
  std::vector<float> result(genes(), start);
  mutation.mutate({generation(), child, child_state}, result, random);
  return result;
}

void Stage::with_offspring(Group born, float parent_loss,
                           const std::function<void(const Offspring&)>& use) {
  children = born.losses.size();
  std::vector<Index> ranking(children);
  rank_losses(born.losses, ranking);
  const std::vector<float> parent_losses(children, parent_loss);
  const std::vector<double> exact_parent_losses(children, parent_loss);
  use({born.view(genes()), ranking, exact_parent_losses, parent_losses});
}

std::vector<Index> Stage::survive(const std::string& spec, const Group& born) {
  std::vector<Index> next(parents.losses.size());
  const auto elitism = make<Elitism>(spec);
  with_offspring(born, 0, [&](const Offspring& offspring) {
    elitism->survive(generation(), offspring, next, random);
  });
  std::ranges::sort(next);
  return next;
}

bool follows(std::vector<float> sample, const std::function<double(double)>& distribution) {
  std::ranges::sort(sample);
  const auto size = static_cast<double>(sample.size());
  for (std::size_t i = 0; i < sample.size(); ++i)
    if (!(std::abs(distribution(sample[i]) - (i + 0.5) / size) < 1.95 / std::sqrt(size)))
      return false;
  return sample.size() >= 500;
}

std::function<double(double)> normal(double sigma) {
  return [=](double x) { return std::erfc(-x / (sigma * std::sqrt(2.0))) / 2; };
}

std::function<double(double)> uniform(double low, double high) {
  return [=](double x) { return (x - low) / (high - low); };
}

}  // namespace brood::testing
