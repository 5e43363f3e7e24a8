#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "brood/sdk/registry.hpp"

namespace brood::testing {

const Registry& builtins();
std::vector<std::string> names_of(Kind kind);

/// A plain tanh network with a linear output, which shares no code with the real evaluator.
class PlainEvaluator : public Evaluator {
 public:
  Facts known;
  Layout network;
  std::vector<std::vector<float>> inputs;
  /// The loss is half the squared distance from the origin, so the gradient is the genome.
  float gradient(ConstGenes genes, Genes gradient) const override;
  void score(std::span<LossRequest> requests) const override;

  /// Every neuron's activation, layer by layer.
  std::vector<double> forward(ConstGenes genes, const std::vector<float>& input) const;
  void activations(ConstGenes genes, std::size_t rows, std::span<float> out) const override;
  /// By differences over a unit step, so it is exact only without hidden layers.
  void output_gradient(ConstGenes genes, std::size_t output, std::size_t rows,
                       Genes gradient) const override;

  const Facts& facts() const override { return known; }
  const Layout& layout() const override { return network; }
  void initialise_member(Genes genes, Random& random, std::size_t) const override {
    random.fill_uniform(genes, -1, 1);
  }
  void draw_batch(std::size_t, std::uint64_t) override {}
  std::size_t batch_size() const override { return inputs.size(); }
  std::unique_ptr<Descent> descent(ConstGenes, const DescentSettings&) override { return {}; }
  double spent() const override { return 0; }
  std::size_t affordable(std::size_t calls) const override { return calls; }

  void evaluate(const Candidates&, WriteCandidates, Scores&) override {}
  void for_each_group(std::size_t count, std::size_t, RangeWork work) const override {
    for (std::size_t i = 0; i < count; ++i) work(i, i + 1);
  }

 protected:
  Workers workers() const override { return {}; }
};

/// Individuals that a test fills in by hand.
struct Group {
  std::vector<float> losses;
  std::vector<std::vector<float>> rows;  ///< The genes, then the case losses.
  std::vector<std::uint32_t> ages;
  std::vector<float*> pointers;
  std::vector<double> exact_losses;

  /// Individual i has the value i in every gene.
  Group(std::vector<float> group_losses, std::size_t genes);
  Population view(std::size_t genes);
};

/// Calls one operator at a time, outside any genetic algorithm.
struct Stage {
  PlainEvaluator evaluator;
  Group parents;
  std::vector<Index> selected{0, 1, 2};
  std::size_t parents_per_child = 2;
  std::size_t children = 1;
  std::uint64_t number = 1;
  std::vector<float> run_state;
  std::vector<float> child_state;
  Random random{1, Purpose::trainer};  ///< Runs on from call to call.

  explicit Stage(std::vector<float> losses = {1, 2, 3}, std::size_t inputs = 2,
                 const std::vector<std::size_t>& hidden = {5, 4}, std::size_t outputs = 1);

  std::size_t genes() const { return evaluator.network.size(); }
  Generation generation();

  /// Also sets up the operator's state.
  template <class Interface>
  std::unique_ptr<Interface> make(const std::string& spec) {
    auto made = builtins().make<Interface>(parse_spec(spec), evaluator.known);
    const Needs needs = made->needs(evaluator.known);
    if (Interface::kind == Kind::crossover) parents_per_child = needs.parents;
    run_state.assign(needs.run_state, 0);
    child_state.assign(needs.individual_state, 0);
    made->start(evaluator.known, run_state, child_state);
    return made;
  }

  std::vector<Index> select(const std::string& spec, std::size_t slots);
  /// The share of the slots that each individual gets.
  std::vector<double> shares(const std::string& spec, std::size_t slots = 100'000);
  std::vector<float> cross(const std::string& spec);
  /// What the mutation makes of a genome of zeros, or of `start`.
  std::vector<float> mutate(const Mutation& mutation, std::size_t child = 0, float start = 0);
  std::vector<float> mutate(const std::string& spec, float start = 0) {
    return mutate(*make<Mutation>(spec), 0, start);
  }
  /// Calls `use` with these children, whose best parents had the given loss.
  void with_offspring(Group born, float parent_loss,
                      const std::function<void(const Offspring&)>& use);
  /// The survivors in rising order.
  std::vector<Index> survive(const std::string& spec, const Group& born);
  std::vector<Index> survive(const std::string& spec, const std::vector<float>& losses) {
    return survive(spec, Group(losses, genes()));
  }
};

/// Whether a Kolmogorov-Smirnov test at the level 0.001 accepts the distribution function.
bool follows(std::vector<float> sample, const std::function<double(double)>& distribution);
/// The distribution functions of N(0, sigma^2) and U[low, high].
std::function<double(double)> normal(double sigma);
std::function<double(double)> uniform(double low, double high);

}  // namespace brood::testing
