#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "brood/problems/task.hpp"
#include "brood/sdk/evaluator.hpp"

namespace brood {

/// The Evaluator of a run: it passes calls to the task, and counts them in whole rows or episodes,
/// so that the total does not depend on their order.
class Meter final : public Evaluator, private Allowance {
 public:
  /// `budget` is in evaluations, 0 for none. With more than one thread, the calls must be made in a
  /// TBB arena of that size.
  Meter(Task& task, Facts facts, NetworkSettings network, double budget = 0,
        std::size_t threads = 1);

  bool exhausted() const { return passes() >= limit_; }
  void archive(Archive& archive);

  const Facts& facts() const override { return facts_; }
  const Layout& layout() const override { return task_.layout(); }
  void initialise(Genes genes, Random& random) const override;
  void draw_batch(std::size_t size, std::uint64_t number) override;
  std::size_t batch_size() const override { return batch_size_; }
  using Evaluator::loss;
  float loss(ConstGenes genes, std::span<float> cases) const override;
  float gradient(ConstGenes genes, Genes gradient) const override;
  void activations(ConstGenes genes, std::size_t rows, std::span<float> out) const override;
  void output_gradient(ConstGenes genes, std::size_t output, std::size_t rows,
                       Genes gradient) const override;
  std::unique_ptr<Descent> descent(ConstGenes start, const DescentSettings& settings) override;
  double spent() const override { return static_cast<double>(passes()) / passes_per_evaluation_; }
  std::size_t affordable(std::size_t calls) const override { return fitting(calls, batch_size_); }

 private:
  /// A line for each thread, so that counting does not make the cores fight.
  struct alignas(128) Counter {
    std::uint64_t passes = 0;
  };

  void run_ranges(std::size_t count, std::size_t cost, const void* work,
                  RangeCall call) const override;
  void run_groups(std::size_t count, std::size_t cost, const void* work,
                  RangeCall call) const override;
  void serve(std::span<LossRequest> requests) const override;
  std::size_t take(std::size_t cases) override;
  std::size_t fitting(std::size_t calls, std::size_t passes_each) const;
  std::uint64_t passes() const;
  /// Checks a call's arguments, which may come from a plugin.
  void check(ConstGenes genes, std::span<float> cases = {}) const;
  void charge(std::size_t passes) const;

  Task& task_;
  Facts facts_;
  NetworkSettings network_;
  double passes_per_evaluation_;
  std::uint64_t limit_;
  std::size_t batch_size_;
  std::uint64_t batch_number_ = 0;
  mutable std::vector<Counter> counters_;
  /// For each loop of groups, what an item took last time, in multiply-adds.
  mutable std::map<RangeCall, std::size_t> measured_costs_;
};

}  // namespace brood
