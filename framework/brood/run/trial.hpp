#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "brood/records/record.hpp"
#include "brood/run/checkpoint.hpp"
#include "brood/run/counting_evaluator.hpp"
#include "brood/run/model_selector.hpp"
#include "brood/run/run.hpp"

namespace brood {

/// Seconds on a clock, which go on from where a checkpoint left them.
class Stopwatch {
 public:
  explicit Stopwatch(std::function<double()> clock) : clock_(std::move(clock)), origin_(clock_()) {}
  double seconds() const { return clock_() - origin_; }
  void archive(Archive& archive) {
    double elapsed = seconds();
    archive(elapsed);
    if (archive.restoring()) origin_ = clock_() - elapsed;
  }

 private:
  std::function<double()> clock_;
  double origin_;
};

/// One plan and one seed in progress: the trainer, its evaluator and the choice of the model. With
/// more than one thread, its calls must be made in a TBB arena of that size.
class Trial {
 public:
  Trial(const Plan& plan, std::uint64_t seed, const RunOptions& options,
        std::function<double()> cpu_clock);

  bool over() const { return over_; }
  /// One generation or epoch, or what is left of it. The first call makes the first model.
  void step();
  // See Run.
  const Matrix& ask();
  void tell(std::span<const double> losses, std::span<const double> metrics);
  double loss_of(ConstGenes genes) const { return task_->loss(genes); }
  Progress progress() const;

  bool between_iterations() const { return started_ && !within_iteration_; }
  /// Between iterations.
  Checkpoint save();
  /// In place of the first step().
  void restore(const Checkpoint& checkpoint);
  /// Whether the budget may cut the next iteration short.
  bool nears_limit() const;
  double seconds() const { return wall_.seconds(); }

  /// Chooses and scores the model.
  Outcome finish();
  /// What even a failed trial knows.
  records::Record record_of_effort() const;

 private:
  void begin_iteration();
  void end_iteration();
  void decide_whether_over();
  void show_progress() const;
  Optimizer& optimizer() const;
  /// Calls visit(name, archive_section) for each part of the state.
  void for_each_section(FunctionRef<void(const char*, FunctionRef<void(Archive&)>)> visit);
  void restore_format_1(const Checkpoint& checkpoint);

  const Plan& plan_;
  const RunOptions& options_;
  std::shared_ptr<Task> task_;
  CountingEvaluator evaluator_;
  std::unique_ptr<Trainer> trainer_;
  Session session_;
  ModelSelector selector_;
  Stopwatch wall_;
  Stopwatch cpu_;

  bool started_ = false;
  bool within_iteration_ = false;
  bool awaits_scores_ = false;
  bool over_ = false;
  bool began_in_0_1_ = false;     ///< As an algorithm that has changed since.
  double spent_before_ = 0;       ///< At the start of this iteration.
  double largest_iteration_ = 0;  ///< In evaluations.
  Matrix asked_;
  Scores scores_;
};

/// A record with all that the plan and the seed decide.
records::Record blank_record(const Plan& plan, std::uint64_t seed);

}  // namespace brood
