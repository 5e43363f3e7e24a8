#include "brood/problems/functions/function_task.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "brood/core/heartbeat.hpp"
#include "brood/sdk/scratch.hpp"

namespace brood {
namespace {

void add_share(std::span<double> means, std::span<const double> values, std::size_t episodes) {
  for (std::size_t k = 0; k < means.size(); ++k) means[k] += values[k] / episodes;
}

}  // namespace

FunctionTask::FunctionTask(Layout layout, Facts facts, std::uint64_t seed)
    : Task(std::move(layout)),
      facts_(std::move(facts)),
      seed_(seed),
      batch_(training_episodes(facts_.episodes, 0)) {}

void FunctionTask::draw_batch(std::size_t size, std::uint64_t number) {
  batch_ = training_episodes(size, number);
}

std::span<double> FunctionTask::blank_metrics() const {
  if (facts_.metrics.empty()) return {};
  const std::span<double> metrics = scratch<FunctionTask, double>(facts_.metrics.size());
  std::ranges::fill(metrics, std::numeric_limits<double>::quiet_NaN());
  return metrics;
}

void FunctionTask::losses(std::span<LossRequest> requests) const {
  for (LossRequest& request : requests) {
    load(request.genes);
    std::ranges::fill(request.metrics, 0);
    MeanLoss mean;
    for (std::size_t i = 0; i < batch_.count; ++i) {
      Random random = random_of(batch_, i);
      const std::span<double> metrics = blank_metrics();
      const double loss = play(request.genes, random, metrics);
      heartbeat();
      mean.add(loss);
      if (!request.cases.empty()) request.cases[i] = static_cast<float>(loss);
      add_share(request.metrics, metrics, batch_.count);
    }
    request.exact_loss = mean.value();
  }
}

Score FunctionTask::score_sample(ConstGenes genes, Split split, std::size_t episodes) const {
  const Episodes sample =
      split == Split::train
          ? training_episodes(facts_.episodes, 0)
          : Episodes{split == Split::test ? Purpose::test : Purpose::validation, 0, episodes};
  // A row for each episode, its loss and then its metrics, so that threads change no sum.
  const std::size_t width = 1 + facts_.metrics.size();
  std::vector<double> rows(sample.count * width, std::numeric_limits<double>::quiet_NaN());
  const auto row = [&](std::size_t i) { return std::span(rows).subspan(i * width, width); };
  workers.for_each_range(sample.count, costs::unknown_call, [&](std::size_t at, std::size_t end) {
    for (load(genes); at < end; ++at) {
      Random random = random_of(sample, at);
      row(at)[0] = play(genes, random, row(at).subspan(1));
      heartbeat();
    }
  });

  Score score{.episodes = sample.count, .metrics = std::vector<double>(facts_.metrics.size())};
  MeanLoss mean;
  for (std::size_t i = 0; i < sample.count; ++i) {
    mean.add(row(i)[0]);
    add_share(score.metrics, row(i).subspan(1), sample.count);
  }
  score.loss = mean.value();
  score.infinite_episodes = mean.infinite();
  score.finite_loss = mean.of_others();
  return score;
}

}  // namespace brood
