#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "brood/core/descent.hpp"
#include "brood/core/loss_request.hpp"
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
  /// An Objective other than the loss: its name, its value, and that value as a loss.
  std::string objective_name{};
  double objective = 0;
  double objective_loss = 0;
  /// Whether the problem's own criterion holds. Read only on the split that Task::criterion names.
  bool solved = false;
};

/// The budget, as a Descent sees it.
class Allowance {
 public:
  virtual ~Allowance() = default;
  /// Charges for gradients on as many of these rows or episodes as fit, at least one, and returns
  /// how many that is.
  virtual std::size_t take(std::size_t cases) = 0;
};

/// A problem made ready for one seed and one network. It does the arithmetic and keeps no account:
/// the run puts a metered Evaluator between it and the trainer, whose calls these mirror.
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
  virtual std::size_t training_rows() const { return 0; }
  virtual std::optional<Criterion> criterion() const { return std::nullopt; }
  /// On all of a split, whatever the batch. The same genes always get the same score.
  virtual Score score(ConstGenes genes, Split split) const = 0;

  /// `size` is never 0. A new task has the default batch, number 0.
  virtual void draw_batch(std::size_t size, std::uint64_t number) = 0;
  virtual float loss(ConstGenes genes, std::span<float> cases) const = 0;

  virtual void losses(std::span<LossRequest> requests) const;
  /// Whether losses() of this many is quicker than as many calls of loss().
  virtual bool gains_from_group(std::size_t /*count*/) const { return false; }

  // These throw Unsuited unless a task overrides them.
  virtual float gradient(ConstGenes genes, Genes gradient) const;
  virtual void activations(ConstGenes genes, std::size_t rows, std::span<float> out) const;
  virtual void output_gradient(ConstGenes genes, std::size_t output, std::size_t rows,
                               Genes gradient) const;
  virtual std::unique_ptr<Descent> descent(ConstGenes start, const DescentSettings& settings,
                                           Allowance& allowance);

  /// Dataset::summary and Dataset::encoding.
  virtual std::string summary() const { return {}; }
  virtual std::string encoding() const { return {}; }

  Workers workers;  ///< Set by the Meter.

 private:
  Layout layout_;
};

}  // namespace brood
