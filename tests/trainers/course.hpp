#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>
#include <string>
#include <vector>

#include "brood/run/counting_evaluator.hpp"
#include "brood/run/run.hpp"

// Runs trainers on functions of the genes themselves.

namespace brood::testing {

using Function = std::function<double(ConstGenes)>;

inline double sphere(ConstGenes x) { return dot(x, x); }

/// Its Hessian's condition is 10^decades.
inline double ellipsoid(ConstGenes x, double decades = 6) {
  const double ratio = std::pow(10, decades / static_cast<double>(x.size() - 1));
  double total = 0, weight = 1;
  for (const double gene : x) total += weight * gene * gene, weight *= ratio;
  return total;
}

/// Its optimum is at 0.2, and its local minima are 0.2 apart.
inline double rastrigin(ConstGenes x) {
  double total = 0;
  for (const double gene : x) {
    const double z = 5 * gene - 1;
    total += z * z + 10 * (1 - std::cos(2 * std::numbers::pi * z));
  }
  return total;
}

inline const Registry& registry() {
  static const Registry all = builtin_registry();
  return all;
}

/// A trainer on genes that start uniform in [-1, 1], or within the bounds that the facts have.
class Course final : public Task {
 public:
  Course(const std::string& trainer, std::size_t genes, Function function, std::uint64_t seed = 1,
         const Facts& facts = {})
      : Task({genes - 1, {}, 1, Activation::tanh, Activation::linear}),
        function_(std::move(function)),
        evaluator_(*this, facts, {.init = "uniform"}),
        trainer_(registry().make<Trainer>(parse_spec(trainer), evaluator_.facts())),
        session_{evaluator_, registry(), seed} {
    trainer_->start(session_);
  }

  /// Returns the evaluations that the last generation took.
  double step(int generations = 1) {
    double before = 0;
    for (; generations > 0; --generations) {
      before = evaluator_.spent();
      ++session_.iteration;
      trainer_->step(session_);
    }
    return evaluator_.spent() - before;
  }
  void resume(const std::string& state, std::uint64_t generation) {
    Archive restoring(state);
    trainer_->archive(restoring);
    session_.iteration = generation;
  }
  Trainer& trainer() { return *trainer_; }
  double model_loss() { return function_(trainer_->model()); }
  /// The evaluations until a generation holds a sample below the target, or `most`.
  double reach(double target, double most) {
    while (evaluator_.spent() < most && !(best_ < target)) step();
    return std::min(evaluator_.spent(), most);
  }

  bool has(Split) const override { return false; }
  Score score_sample(ConstGenes, Split, std::size_t) const override { return {}; }
  void draw_batch(std::size_t, std::uint64_t) override {}
  void losses(std::span<LossRequest> requests) const override {
    for (LossRequest& each : requests)
      best_ = std::min(best_, each.exact_loss = function_(each.genes));
  }

 private:
  Function function_;
  mutable double best_ = std::numeric_limits<double>::infinity();
  CountingEvaluator evaluator_;
  std::unique_ptr<Trainer> trainer_;
  Session session_;
};

}  // namespace brood::testing
