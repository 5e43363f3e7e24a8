// The task of a fitness function that is handed a network.

#include "brood/problems/functions/network_task.hpp"

#include <fmt/format.h>

#include "brood/core/error.hpp"
#include "brood/core/heartbeat.hpp"
#include "brood/core/vectors.hpp"
#include "brood/problems/functions/function_task.hpp"
#include "brood/problems/packed_descent.hpp"
#include "brood/sdk/architecture.hpp"
#include "brood/sdk/scratch.hpp"

namespace brood {
namespace {

void require_size(const char* call, std::size_t given, std::size_t expected) {
  if (given != expected)
    throw Failure(fmt::format("the problem gave Network::{} {} values, but its facts() say {}",
                              call, given, expected));
}

class DenseNetwork final : public Network {
 public:
  DenseNetwork(Backprop& net, bool wants_gradient) : net_(net), wants_gradient_(wants_gradient) {}

  std::span<const float> forward(std::span<const float> input) override {
    require_size("forward", input.size(), net_.stages.front().layer.inputs);
    return net_.forward(input);
  }
  void backward(std::span<const float> output_gradient) override {
    require_size("backward", output_gradient.size(), net_.stages.back().layer.neurons);
    if (wants_gradient_) net_.backward(output_gradient);
  }

 private:
  Backprop& net_;
  bool wants_gradient_;
};

/// One episode of an architecture that has its own forward().
class CustomNetwork final : public Network {
 public:
  CustomNetwork(const NetworkSettings& settings, const Layout& layout, ConstGenes genes)
      : settings_(settings),
        layout_(layout),
        genes_(genes),
        memory_(
            scratch<CustomNetwork>(settings.outputs + settings.architecture->state_size(layout))) {
    std::ranges::fill(memory_, 0.0F);
  }

  std::span<const float> forward(std::span<const float> input) override {
    require_size("forward", input.size(), settings_.inputs);
    const std::span<float> output = memory_.first(settings_.outputs);
    // The input may be the last output, fed back.
    const std::span<float> copy = scratch<Architecture>(input.size());
    std::ranges::copy(input, copy.begin());
    settings_.architecture->forward(layout_, genes_, copy, output, memory_.subspan(output.size()));
    return output;
  }
  void backward(std::span<const float>) override {}

 private:
  const NetworkSettings& settings_;
  const Layout& layout_;
  ConstGenes genes_;
  std::span<float> memory_;  ///< The outputs, then the state.
};

class CustomNetworkTask final : public FunctionTask {
 public:
  CustomNetworkTask(Fitness<Network&> fitness, const Facts& facts, const NetworkSettings& network,
                    std::uint64_t seed)
      : FunctionTask(layout_of(network, facts), facts, seed),
        fitness_(std::move(fitness)),
        network_(network) {}

 private:
  double play(ConstGenes genes, Random& random, std::span<double> metrics) const override {
    CustomNetwork network(network_, layout(), genes);
    return fitness_(network, random, metrics);
  }

  Fitness<Network&> fitness_;
  NetworkSettings network_;
};

class DenseNetworkTask final : public FunctionTask {
 public:
  DenseNetworkTask(Fitness<Network&> fitness, const Facts& facts, const NetworkSettings& network,
                   std::uint64_t seed)
      : FunctionTask(layout_of(network, facts), facts, seed), fitness_(std::move(fitness)) {}

  double gradient(ConstGenes genes, Genes gradient) const override {
    Backprop& net = thread_backprop(layout(), genes);
    const double loss = accumulate_gradient(net, batch_);
    net.unpack(net.gradient, gradient);
    weighted_sum(gradient, {{1 / static_cast<float>(batch_.count), gradient}});
    return loss;
  }

  std::unique_ptr<Descent> descent(ConstGenes start, const DescentSettings& settings,
                                   BudgetCounter& budget) override {
    return std::make_unique<EpisodeDescent>(*this, start, settings, budget);
  }

 private:
  /// An epoch is one step on the problem's usual number of episodes.
  class EpisodeDescent final : public PackedDescent {
   public:
    EpisodeDescent(const DenseNetworkTask& task, ConstGenes start, const DescentSettings& settings,
                   BudgetCounter& budget)
        : PackedDescent(task.layout(), start, settings), task_(task), budget_(budget) {}

    void epoch(std::uint64_t number) override {
      const std::size_t count = budget_.take_gradients(task_.facts_.episodes);
      net_.dropout_random = {task_.seed_, Purpose::dropout, number};
      task_.accumulate_gradient(net_, task_.training_episodes(count, number));
      net_.step(1 / static_cast<float>(count));
    }

   private:
    const DenseNetworkTask& task_;
    BudgetCounter& budget_;
  };

  void load(ConstGenes genes) const override { thread_backprop(layout(), genes); }

  double play(ConstGenes, Random& random, std::span<double> metrics) const override {
    DenseNetwork network(thread_backprop(), false);
    return fitness_(network, random, metrics);
  }

  /// Returns the mean loss.
  double accumulate_gradient(Backprop& net, const Episodes& episodes) const {
    DenseNetwork network(net, true);
    double total = 0;
    for (std::size_t i = 0; i < episodes.count; ++i) {
      Random random = random_of(episodes, i);
      total += fitness_(network, random, blank_metrics());
      heartbeat();
    }
    return total / static_cast<double>(episodes.count);
  }

  Fitness<Network&> fitness_;
};

bool is_custom(const NetworkSettings& settings) {
  return settings.architecture && settings.architecture->has_forward();
}

}  // namespace

std::unique_ptr<Network> make_network(const NetworkSettings& settings, const Layout& layout,
                                      ConstGenes genes) {
  if (is_custom(settings)) return std::make_unique<CustomNetwork>(settings, layout, genes);
  return std::make_unique<DenseNetwork>(thread_backprop(layout, genes), false);
}

std::shared_ptr<Task> make_network_task(Fitness<Network&> fitness, const Facts& facts,
                                        const NetworkSettings& network, std::uint64_t seed) {
  if (is_custom(network))
    return std::make_shared<CustomNetworkTask>(std::move(fitness), facts, network, seed);
  return std::make_shared<DenseNetworkTask>(std::move(fitness), facts, network, seed);
}

}  // namespace brood
