#pragma once

#include <cstdint>
#include <vector>

#include "brood/backends/cpu.hpp"
#include "brood/core/matrix.hpp"
#include "brood/sdk/evaluator.hpp"

namespace brood {

/// The Evaluator of a run: it checks each call, charges it to the budget and passes it on.
class CountingEvaluator final : public Evaluator {
 public:
  /// `evaluations` is the budget, or 0 for none. With more than one thread, the calls must be made
  /// in a TBB arena of that size.
  CountingEvaluator(Task& task, Facts facts, NetworkSettings network, double evaluations = 0,
                    std::size_t threads = 1);

  const BudgetCounter& budget() const { return budget_; }
  /// Kept where the training data is fixed and also chooses the model; otherwise never found().
  const BestCandidate& best_candidate() const { return best_; }
  /// The work that an evaluation has taken since the last call, as a share of a forward pass.
  double take_work_share();
  /// Until it is called again with none, initialise_member() gives these genomes, and then points
  /// near the first.
  void start_from(std::span<const std::vector<float>> genomes) { start_ = genomes; }
  void archive(Archive& archive);
  /// For a state that was stored in another form.
  void restore(std::uint64_t passes, Batch batch, bool has_limited = false);

  // evaluate() in two halves, for a caller that scores the candidates itself.
  /// Draws the batch, writes the affordable candidates to `genomes`, and sizes the scores.
  void write_out(const Candidates& candidates, WriteCandidates write, Matrix& genomes,
                 Scores& scores);
  void accept(const Matrix& genomes, Scores& scores);

  const Facts& facts() const override { return facts_; }
  const Layout& layout() const override { return task_.layout(); }
  void initialise_member(Genes genes, Random& random, std::size_t member) const override;
  std::size_t saved_members() const override { return start_.size(); }
  void draw_batch(std::size_t size, std::uint64_t number) override;
  std::size_t batch_size() const override { return batch_.size; }
  void evaluate(const Candidates& candidates, WriteCandidates write, Scores& scores) override;
  void score(std::span<LossRequest> requests) const override;
  float gradient(ConstGenes genes, Genes gradient) const override;
  void activations(ConstGenes genes, std::size_t rows, std::span<float> out) const override;
  void output_gradient(ConstGenes genes, std::size_t output, std::size_t rows,
                       Genes gradient) const override;
  std::unique_ptr<Descent> descent(ConstGenes start, const DescentSettings& settings) override;
  double spent() const override { return budget_.spent(); }
  std::size_t affordable(std::size_t calls) const override {
    return budget_.affordable(calls, batch_.size);
  }
  void for_each_group(std::size_t count, std::size_t cost, RangeWork work) const override {
    backend_.for_each_group(count, cost, work);
  }
  Workers workers() const override { return task_.workers; }

 private:
  /// Draws the batch, sizes the scores, and returns the cost of one candidate.
  std::size_t admit(const Candidates& candidates, Scores& scores);
  /// evaluate() for a task that scores_all_at_once().
  void evaluate_at_once(const Candidates& candidates, WriteCandidates write, Scores& scores);
  bool keeps_best() const;
  /// Checks a genome that may come from a plugin. Returns it, or the nearest point in the bounds.
  ConstGenes checked(ConstGenes genes) const;

  Task& task_;
  Facts facts_;
  NetworkSettings network_;
  mutable BudgetCounter budget_;
  CpuBackend backend_;
  Batch batch_;
  BestCandidate best_;
  double work_share_ = 1;
  Matrix written_;  ///< For evaluate_at_once().
  std::span<const std::vector<float>> start_;
};

}  // namespace brood
