#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "brood/core/workers.hpp"

namespace brood {

/// What a run has spent. It counts passes, each of one row or episode, so that the total does not
/// depend on the order of the calls.
class BudgetCounter {
 public:
  static constexpr std::size_t gradient_passes = 3;

  /// `evaluations` is the limit, or 0 for none. `rows` is 0 where an evaluation is an episode.
  BudgetCounter(double evaluations, std::size_t rows, Workers workers);

  /// May be called in parallel. Throws Failure once the total is far past the limit.
  void charge(std::uint64_t passes) {
    if ((counters_[workers_.current()].passes += passes) > runaway_) throw_runaway();
  }
  /// Charges for gradients on as many of these rows or episodes as fit, at least one, and returns
  /// how many that is.
  std::size_t take_gradients(std::size_t cases);
  /// How many of these calls fit; at least one while anything is left.
  std::size_t affordable(std::size_t calls, std::size_t passes_each) const;

  double spent() const { return static_cast<double>(passes()) / passes_per_evaluation_; }
  bool exhausted() const { return passes() >= limit_; }
  /// Whether the limit has changed what the run did. Until it has, a larger one can take over.
  bool has_limited() const { return has_limited_.load(std::memory_order_relaxed); }

  std::uint64_t passes() const;
  void restore(std::uint64_t passes, bool has_limited);

 private:
  /// A cache line for each thread, so that counting does not make the cores fight.
  struct alignas(128) Counter {
    std::uint64_t passes = 0;
  };

  [[noreturn]] static void throw_runaway();

  Workers workers_;
  double passes_per_evaluation_;
  std::uint64_t limit_;
  std::uint64_t runaway_;
  std::vector<Counter> counters_;
  mutable std::atomic<bool> has_limited_ = false;
};

}  // namespace brood
