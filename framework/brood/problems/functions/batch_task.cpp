#include "brood/problems/functions/batch_task.hpp"

#include <algorithm>

#include "brood/core/heartbeat.hpp"
#include "brood/problems/functions/function_task.hpp"
#include "brood/sdk/architecture.hpp"

namespace brood {
namespace {

class BatchTask final : public FunctionTask {
 public:
  BatchTask(BatchFitness fitness, const VectorGradient& gradient, const Facts& facts,
            const NetworkSettings& network, std::uint64_t seed)
      : FunctionTask(layout_of(network, facts), facts, seed), fitness_(std::move(fitness)) {
    if (!gradient) return;
    const auto one = [this](ConstGenes genes, Random& random, std::span<double> metrics) {
      return play(genes, random, metrics);
    };
    for_gradients_ = make_vector_task(one, gradient, facts, seed);
  }

  bool scores_all_at_once() const override { return true; }

  void draw_batch(std::size_t size, std::uint64_t number) override {
    FunctionTask::draw_batch(size, number);
    if (for_gradients_) for_gradients_->draw_batch(size, number);
  }

  void losses(std::span<LossRequest> requests) const override {
    if (requests.empty()) return;
    std::vector<ConstGenes> genomes(requests.size());
    std::ranges::transform(requests, genomes.begin(), &LossRequest::genes);
    for (const LossRequest& request : requests) std::ranges::fill(request.metrics, 0);
    std::vector<MeanLoss> means(requests.size());
    std::vector<double> rows(requests.size() * width());
    for (std::size_t episode = 0; episode < batch_.count; ++episode) {
      Random random = random_of(batch_, episode);
      fitness_(genomes, random, rows);
      heartbeat();
      for (std::size_t i = 0; i < requests.size(); ++i) {
        const double* row = &rows[i * width()];
        means[i].add(row[0]);
        if (!requests[i].cases.empty()) requests[i].cases[episode] = static_cast<float>(row[0]);
        for (double& mean : requests[i].metrics) mean += *++row / batch_.count;
      }
    }
    for (std::size_t i = 0; i < requests.size(); ++i) requests[i].exact_loss = means[i].value();
  }

  double gradient(ConstGenes genes, Genes gradient) const override {
    return for_gradients_->gradient(genes, gradient);
  }
  std::unique_ptr<Descent> descent(ConstGenes start, const DescentSettings& settings,
                                   BudgetCounter& budget) override {
    return for_gradients_->descent(start, settings, budget);
  }

 private:
  std::size_t width() const { return 1 + facts_.metrics.size(); }

  double play(ConstGenes genes, Random& random, std::span<double> metrics) const override {
    std::vector<double> row(width());
    fitness_({&genes, 1}, random, row);
    std::copy_n(row.begin() + 1, metrics.size(), metrics.begin());
    return row[0];
  }

  BatchFitness fitness_;
  std::shared_ptr<Task> for_gradients_;  ///< Null unless the problem is differentiable.
};

}  // namespace

std::shared_ptr<Task> make_batch_task(BatchFitness fitness, const VectorGradient& gradient,
                                      const Facts& facts, const NetworkSettings& network,
                                      std::uint64_t seed) {
  return std::make_shared<BatchTask>(std::move(fitness), gradient, facts, network, seed);
}

}  // namespace brood
