// The task of a fitness function that is handed a plain vector.

#include "brood/core/adam.hpp"
#include "brood/core/heartbeat.hpp"
#include "brood/core/vectors.hpp"
#include "brood/problems/functions/function_task.hpp"
#include "brood/sdk/architecture.hpp"
#include "brood/sdk/scratch.hpp"

namespace brood {
namespace {

class VectorTask final : public FunctionTask {
 public:
  VectorTask(Fitness<ConstGenes> fitness, VectorGradient gradient, const Facts& facts,
             std::uint64_t seed)
      : FunctionTask(layout_of({}, facts), facts, seed),
        fitness_(std::move(fitness)),
        gradient_(std::move(gradient)) {}

  /// A full group shares the fixed costs of a call.
  bool gains_from_group(std::size_t count) const override { return count == largest_group; }

  double gradient(ConstGenes genes, Genes gradient) const override {
    mean_gradient(genes, batch_, gradient);
    return loss(genes);
  }

  std::unique_ptr<Descent> descent(ConstGenes start, const DescentSettings& settings,
                                   BudgetCounter& budget) override {
    return std::make_unique<ProjectedDescent>(*this, start, settings, budget);
  }

 private:
  /// An epoch is one step, after which the genes are clipped to their bounds.
  class ProjectedDescent final : public Descent {
   public:
    ProjectedDescent(const VectorTask& task, ConstGenes start, const DescentSettings& settings,
                     BudgetCounter& budget)
        : task_(task),
          settings_(settings),
          budget_(budget),
          genes_(start.begin(), start.end()),
          gradient_(start.size()),
          velocity_(start.size()),
          adam_(start.size(), settings.momentum, settings.beta2, settings.epsilon) {}

    void epoch(std::uint64_t number) override {
      const std::size_t count = budget_.take_gradients(task_.facts_.episodes);
      task_.mean_gradient(genes_, task_.training_episodes(count, number), gradient_);
      const float rate = settings_.learning_rate;
      if (settings_.rule == DescentSettings::Rule::adam) {
        adam_.step(genes_, gradient_, rate, settings_.l2);
      } else {
        weighted_sum(
            velocity_,
            {{settings_.momentum, velocity_}, {-rate, gradient_}, {-rate * settings_.l2, genes_}});
        weighted_sum(genes_, {{1, genes_}, {1, velocity_}});
      }
      task_.facts_.bounds.clip(genes_);
    }
    ConstGenes weights() override { return genes_; }
    void archive(Archive& archive) override {
      archive(genes_, velocity_);
      adam_.archive(archive);
    }

   private:
    const VectorTask& task_;
    DescentSettings settings_;
    BudgetCounter& budget_;
    Floats genes_, gradient_, velocity_;
    Adam adam_;
  };

  double play(ConstGenes genes, Random& random, std::span<double> metrics) const override {
    return fitness_(genes, random, metrics);
  }

  void mean_gradient(ConstGenes genes, const Episodes& episodes, Genes mean) const {
    const Genes one = scratch<VectorTask>(genes.size());
    std::ranges::fill(mean, 0.0F);
    for (std::size_t i = 0; i < episodes.count; ++i) {
      Random random = random_of(episodes, i);
      std::ranges::fill(one, 0.0F);
      gradient_(genes, random, one);
      heartbeat();
      weighted_sum(mean, {{1, mean}, {1 / static_cast<float>(episodes.count), one}});
    }
  }

  Fitness<ConstGenes> fitness_;
  VectorGradient gradient_;
};

}  // namespace

std::shared_ptr<Task> make_vector_task(Fitness<ConstGenes> fitness, VectorGradient gradient,
                                       const Facts& facts, std::uint64_t seed) {
  return std::make_shared<VectorTask>(std::move(fitness), std::move(gradient), facts, seed);
}

}  // namespace brood
