#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "brood/core/budget_counter.hpp"
#include "brood/core/descent.hpp"
#include "brood/core/loss_request.hpp"
#include "brood/core/low_rank.hpp"
#include "brood/core/workers.hpp"
#include "brood/sdk/problem.hpp"

namespace brood {

enum class Split { train, validation, test };

/// How a network did on one split, in the user's units.
struct Score {
  double loss = 0;
  std::optional<double> accuracy{};
  std::optional<double> guessing{};  ///< The accuracy of always giving the commonest answer.
  std::optional<double> r2{};
  std::optional<double> mean_return{};
  /// An Objective other than the loss: its name and its value.
  std::string objective_name{};
  double objective = 0;
  bool objective_is_error = false;  ///< Lower is better.
  double objective_loss = 0;        ///< On rows, the loss that a trainer is given for this genome.
  /// Whether the problem's own criterion holds. Read only on the split that Task::criterion names.
  bool solved = false;

  std::size_t episodes = 0;           ///< 0 on rows.
  std::size_t infinite_episodes = 0;  ///< Those whose loss is infinitely bad.
  double finite_loss = 0;             ///< The mean loss of the others.
  std::vector<double> metrics{};      ///< See Facts::metrics.
};

/// The episodes of a whole validation or test split.
inline constexpr std::size_t held_out_episodes = 100;

/// A built-in loss that is not finite has overflowed, and the network is broken.
inline double finite_or_nan(float loss) { return std::isfinite(loss) ? loss : NAN; }

/// A problem made ready for one seed and one network. It does the arithmetic and keeps no account:
/// the run's Evaluator stands between it and the trainer.
class Task {
 public:
  /// When the problem counts as solved.
  struct Criterion {
    Split split = Split::train;
    bool ends_run = false;  ///< Nothing can beat a solution, so the run ends there.
  };

  explicit Task(Layout layout) : layout_(std::move(layout)) {}
  virtual ~Task() = default;

  const Layout& layout() const { return layout_; }
  virtual bool has(Split split) const = 0;
  /// 0 without rows. A split by groups gives each seed its own count.
  virtual std::size_t rows(Split /*split*/) const { return 0; }
  virtual std::optional<Criterion> criterion() const { return std::nullopt; }
  /// On a split, whatever the batch: all of its rows, or the first `episodes` of those held out.
  /// The same genes always get the same score.
  virtual Score score_sample(ConstGenes genes, Split split, std::size_t episodes) const = 0;
  Score score(ConstGenes genes, Split split) const {
    return score_sample(genes, split, held_out_episodes);
  }
  /// Adds what follows from the loss of episodes alone.
  virtual void derive(Score& /*score*/) const {}

  /// `size` is never 0. A new task has the default batch, number 0.
  virtual void draw_batch(std::size_t size, std::uint64_t number) = 0;
  /// Sets each request's `exact_loss` on the batch, and its cases and metrics.
  virtual void losses(std::span<LossRequest> requests) const = 0;
  double loss(ConstGenes genes, std::span<float> cases = {}) const {
    LossRequest only{genes, cases};
    losses({&only, 1});
    return only.exact_loss;
  }
  /// Whether losses() of this many is quicker than as many calls of loss().
  virtual bool gains_from_group(std::size_t /*count*/) const { return false; }

  /// Sets the losses of the first losses.size() children, and their cases unless those are empty.
  /// Returns its arithmetic as a share of that of losses(), which is the same on every machine. If
  /// writing them out for losses() is as quick, it does nothing and returns nothing.
  virtual std::optional<double> low_rank_losses(const LowRankChildren& /*children*/,
                                                std::span<double> /*losses*/,
                                                std::span<float> /*cases*/) const {
    return std::nullopt;
  }

  /// Whether losses() wants all of an ask's candidates in one call. Such a run has one thread.
  virtual bool scores_all_at_once() const { return false; }

  // These throw Unsuited unless a task overrides them.
  virtual double gradient(ConstGenes genes, Genes gradient) const;
  virtual void activations(ConstGenes genes, std::size_t rows, std::span<float> out) const;
  virtual void output_gradient(ConstGenes genes, std::size_t output, std::size_t rows,
                               Genes gradient) const;
  virtual std::unique_ptr<Descent> descent(ConstGenes start, const DescentSettings& settings,
                                           BudgetCounter& budget);

  /// Dataset::summary and Dataset::encoding.
  virtual std::string summary() const { return {}; }
  virtual std::string encoding() const { return {}; }

  Workers workers;  ///< Set by the run's evaluator.

 private:
  Layout layout_;
};

}  // namespace brood
