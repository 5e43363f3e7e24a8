#include "brood/run/counting_evaluator.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "brood/core/error.hpp"
#include "brood/core/heartbeat.hpp"
#include "brood/network/initialise.hpp"
#include "brood/sdk/scratch.hpp"

namespace brood {
namespace {

void require(bool holds, const char* rule) {
  if (!holds) throw Failure(std::string("wrong call of the evaluator: ") + rule);
}

Facts facts_of_task(const Task& task, Facts facts) {
  if (task.rows(Split::train) > 0) facts.rows = task.rows(Split::train);
  if (task.layout().is_network) {
    facts.inputs = task.layout().inputs();
    facts.outputs = task.layout().outputs();
  }
  facts.weights = task.layout().size();
  return facts;
}

}  // namespace

CountingEvaluator::CountingEvaluator(Task& task, Facts facts, NetworkSettings network,
                                     double evaluations, std::size_t threads)
    : task_(task),
      facts_(facts_of_task(task, std::move(facts))),
      network_(std::move(network)),
      budget_(evaluations, facts_.rows, task.workers = {task.scores_all_at_once() ? 1 : threads}),
      backend_(task, facts_.bounds),
      batch_{facts_.batch_of(0), 0} {}

void CountingEvaluator::initialise_member(Genes genes, Random& random, std::size_t member) const {
  require(genes.size() == facts_.weights, "a genome has layout().size() genes");
  if (member < start_.size()) {
    std::ranges::copy(start_[member], genes.begin());
    return;
  }
  if (facts_.is_vector())
    facts_.bounds.draw(genes, random);
  else
    brood::initialise(layout(), network_, genes, random);
  if (start_.empty()) return;
  constexpr float spread = 0.01F;  // of a fresh population's
  weighted_sum(genes, {{spread, genes}, {1 - spread, start_.front()}});
}

void CountingEvaluator::draw_batch(std::size_t size, std::uint64_t number) {
  size = facts_.batch_of(size);
  if (size == batch_.size && (number == batch_.number || size == facts_.rows)) return;
  batch_ = {size, number};
  task_.draw_batch(size, number);
}

std::size_t CountingEvaluator::admit(const Candidates& candidates, Scores& scores) {
  draw_batch(candidates.batch.size, candidates.batch.number);
  const double calls = 1 + candidates.extra_calls;
  const auto fitting =
      static_cast<std::size_t>(std::ceil(affordable(std::ceil(candidates.count * calls)) / calls));
  scores.reset(candidates.count, std::min(candidates.count, fitting), facts_.metrics.size(),
               candidates.cases ? batch_.size : 0);
  return static_cast<std::size_t>(calls * loss_cost()) + candidates.cost;
}

bool CountingEvaluator::keeps_best() const {
  const bool is_whole =
      batch_.size == facts_.batch_of(0) || (facts_.rows == 0 && facts_.episodes == 1);
  return !facts_.noisy && is_whole && !task_.has(Split::validation);
}

void CountingEvaluator::evaluate(const Candidates& candidates, WriteCandidates write,
                                 Scores& scores) {
  if (task_.scores_all_at_once()) return evaluate_at_once(candidates, write, scores);
  const std::size_t cost = admit(candidates, scores);
  BestCandidate* best = keeps_best() ? &best_ : nullptr;
  const LowRankChildren* children = candidates.low_rank;
  require(children == nullptr ||
              (children->size() == candidates.count && children->base.size() == facts_.weights &&
               (children->direction.empty() || (children->direction.size() == facts_.weights &&
                                                children->reaches.size() >= candidates.count))),
          "low-rank children need a whole base, and must be as many as the candidates");
  const std::optional<double> work =
      children == nullptr ? std::nullopt : backend_.evaluate(*children, scores, best);
  if (!work) backend_.evaluate(write, cost, scores, best);
  work_share_ = std::min(work_share_, work.value_or(1));
  budget_.charge(scores.scored() * batch_.size);
}

double CountingEvaluator::take_work_share() { return std::exchange(work_share_, 1); }

void CountingEvaluator::evaluate_at_once(const Candidates& candidates, WriteCandidates write,
                                         Scores& scores) {
  write_out(candidates, write, written_, scores);
  std::vector<LossRequest> requests(written_.rows());
  for (std::size_t i = 0; i < requests.size(); ++i)
    requests[i] = {.genes = written_[i], .cases = scores.cases(i), .metrics = scores.metrics(i)};
  task_.losses(requests);
  std::ranges::transform(requests, scores.losses().begin(), &LossRequest::exact_loss);
  accept(written_, scores);
}

void CountingEvaluator::write_out(const Candidates& candidates, WriteCandidates write,
                                  Matrix& genomes, Scores& scores) {
  admit(candidates, scores);
  genomes.resize(scores.scored(), facts_.weights);
  const std::size_t cost = candidates.cost + candidates.extra_calls * loss_cost();
  for_each_group(genomes.rows(), cost, [&](std::size_t begin, std::size_t end) {
    std::array<Genes, largest_group> group;
    write(begin, std::span(group).first(end - begin));
    for (std::size_t i = begin; i < end; ++i) {
      facts_.bounds.clip(group[i - begin]);
      std::ranges::copy(group[i - begin], genomes[i].begin());
    }
  });
}

void CountingEvaluator::accept(const Matrix& genomes, Scores& scores) {
  budget_.charge(scores.scored() * batch_.size);
  if (!keeps_best() || scores.scored() == 0) return;
  const std::span<const double> losses = scores.losses();
  const std::size_t i = std::ranges::min_element(losses, better) - losses.begin();
  if (better(losses[i], best_.loss))
    best_.take({.genes = genomes[i], .exact_loss = losses[i], .metrics = scores.metrics(i)}, i);
}

void CountingEvaluator::score(std::span<LossRequest> requests) const {
  for (const LossRequest& each : requests) {
    require(each.genes.size() == facts_.weights, "a genome has layout().size() genes");
    require(each.cases.empty() || each.cases.size() == batch_.size,
            "cases must be batch_size() long");
    require(each.metrics.empty() || each.metrics.size() == facts_.metrics.size(),
            "metrics must be as long as facts().metrics");
  }
  budget_.charge(requests.size() * batch_.size);
  if (facts_.is_vector()) {
    for (LossRequest& each : requests) {
      const ConstGenes given = std::exchange(each.genes, checked(each.genes));
      task_.losses({&each, 1});
      each.genes = given;
    }
  } else {
    task_.losses(requests);
  }
  heartbeat();
  for (LossRequest& each : requests) each.loss = static_cast<float>(each.exact_loss);
}

float CountingEvaluator::gradient(ConstGenes genes, Genes gradient) const {
  require(facts_.differentiable, "this problem has no gradient");
  require(gradient.size() == genes.size(), "a gradient is as long as a genome");
  budget_.charge(BudgetCounter::gradient_passes * batch_.size);
  const double loss = task_.gradient(checked(genes), gradient);
  heartbeat();
  return static_cast<float>(loss);
}

void CountingEvaluator::activations(ConstGenes genes, std::size_t rows,
                                    std::span<float> out) const {
  require(rows <= batch_.size && out.size() >= layout().neurons() * rows,
          "activations need rows in the batch, and room for every neuron");
  budget_.charge(rows);
  task_.activations(checked(genes), rows, out);
}

void CountingEvaluator::output_gradient(ConstGenes genes, std::size_t output, std::size_t rows,
                                        Genes gradient) const {
  require(rows <= batch_.size && output < facts_.outputs && gradient.size() == genes.size(),
          "an output gradient needs an output, rows in the batch, and room for every gene");
  budget_.charge(BudgetCounter::gradient_passes * rows);
  task_.output_gradient(checked(genes), output, rows, gradient);
}

std::unique_ptr<Descent> CountingEvaluator::descent(ConstGenes start,
                                                    const DescentSettings& settings) {
  require(facts_.differentiable, "this problem has no gradient");
  return task_.descent(checked(start), settings, budget_);
}

ConstGenes CountingEvaluator::checked(ConstGenes genes) const {
  require(genes.size() == facts_.weights, "a genome has layout().size() genes");
  if (!facts_.is_vector()) return genes;
  const Genes inside = scratch<CountingEvaluator>(genes.size());
  std::ranges::copy(genes, inside.begin());
  facts_.bounds.clip(inside);
  return inside;
}

void CountingEvaluator::archive(Archive& archive) {
  std::uint64_t passes = budget_.passes();
  bool has_limited = budget_.has_limited();
  Batch batch = batch_;
  archive(passes, has_limited, batch);
  best_.archive(archive);
  restore(passes, batch, has_limited);
}

void CountingEvaluator::restore(std::uint64_t passes, Batch batch, bool has_limited) {
  budget_.restore(passes, has_limited);
  draw_batch(batch.size, batch.number);
}

}  // namespace brood
