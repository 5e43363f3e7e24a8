#pragma once

#include <limits>
#include <optional>
#include <tuple>
#include <vector>

#include "brood/backends/best_candidate.hpp"
#include "brood/problems/task.hpp"
#include "brood/run/budget.hpp"
#include "brood/run/learning_curve.hpp"

namespace brood {

/// The one rule that picks every trainer's model, and finds when a problem was solved. Its scoring
/// is counted apart from the budget, since no trainer learns from it.
///
/// The trainer's model is scored after the first iteration to pass each of a series of marks, 3%
/// and at least one evaluation apart, and at the end. Where low-rank children make evaluations
/// cheap, marks lie so far apart that the looks take at most 4% of the work. A criterion on the
/// training data is tested between marks too. Both wait while they would cost more than
/// Budget::model_selection_cost allows. Nothing here depends on the budget's limits, so a run that
/// is stopped early equals a shorter run.
class ModelSelector {
 public:
  ModelSelector(const Task& task, const Facts& facts, const Budget& budget,
                const BestCandidate& best_candidate);

  /// Makes a saved model the one to beat.
  void start_from(ConstGenes model);
  /// After each iteration, in which an evaluation took `work_share` of the work of a forward pass.
  /// Throws Failure if the model has diverged.
  void observe(Trainer& trainer, double evaluations, double work_share,
               FunctionRef<double()> cpu_seconds);
  /// After the last observe(). Throws Failure if no model ever had a score.
  void conclude(Trainer& trainer, double evaluations, double cpu_seconds);

  const std::vector<float>& best() const { return best_; }
  /// NaN until there is a model.
  double best_loss() const { return best_score_.loss; }
  /// Whether a later model has beaten the first.
  bool improved() const { return improved_; }
  const std::optional<Task::Criterion>& criterion() const { return criterion_; }
  std::optional<double> solved_at() const;
  /// In evaluations.
  double cost() const { return cost_; }
  const LearningCurve& curve() const { return curve_; }
  /// The best model's score, for the record of a run of this length.
  Score final_score(Split split, double evaluations) const;

  void archive(Archive& archive);
  /// Reads the state as a checkpoint of format 1 holds it, and calls adapt(its model).
  void restore_format_1(Archive& archive, FunctionRef<void(Genes)> adapt);

 private:
  /// Lower is better, field by field.
  struct Merit {
    double unsolved = 1;
    /// The objective of rows, or the share of episodes whose loss is infinitely bad.
    double objective = std::numeric_limits<double>::infinity();
    double loss = std::numeric_limits<double>::infinity();
    bool operator<(const Merit& other) const {
      return std::tie(unsolved, objective, loss) <
             std::tie(other.unsolved, other.objective, other.loss);
    }
  };

  /// Whether the search has already scored the best candidate as this class would.
  bool needs_no_scoring(Trainer& trainer) const;
  void take_best_candidate(double evaluations);
  void examine(Trainer& trainer, double evaluations, double cpu_seconds);
  void consider(ConstGenes model, double evaluations, bool at_mark);
  Score score_counted(ConstGenes model, Split split, std::size_t episodes);
  bool solves(const Score& score) const;
  Merit merit_of(const Score& score) const;
  void offer(ConstGenes model, const Score& score, double evaluations);

  std::size_t validation_episodes(double evaluations) const;
  std::size_t test_episodes(double evaluations) const;
  double cost_of(Split split, std::size_t episodes) const;
  bool can_afford(double evaluations) const;

  const Task& task_;
  const Facts& facts_;
  const BestCandidate& best_candidate_;
  double share_;  ///< Of the evaluations, or 0 for no limit.
  std::optional<double> goal_;
  Split choosing_split_;
  std::optional<Task::Criterion> criterion_;

  double least_gap_ = 1;  ///< Between marks, in this iteration.
  double next_mark_ = 0;
  double last_look_ = 0;
  double solved_at_ = -1;
  double cost_ = 0;
  double seen_candidate_loss_ = std::numeric_limits<double>::quiet_NaN();
  std::size_t episodes_;   ///< The validation episodes on which models are now compared.
  bool examined_ = false;  ///< In this iteration.
  bool improved_ = false;
  Merit best_merit_;
  Score best_score_;
  std::vector<float> best_, inside_bounds_;
  LearningCurve curve_;
};

}  // namespace brood
