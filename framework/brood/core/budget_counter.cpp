#include "brood/core/budget_counter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "brood/core/error.hpp"

namespace brood {
namespace {

std::uint64_t whole_passes(double passes) {
  return static_cast<std::uint64_t>(std::clamp(std::round(passes), 1.0, 0x1p63));
}

}  // namespace

BudgetCounter::BudgetCounter(double evaluations, std::size_t rows, Workers workers)
    : workers_(workers),
      passes_per_evaluation_(static_cast<double>(std::max<std::size_t>(rows, 1))),
      limit_(whole_passes(evaluations > 0 ? evaluations * passes_per_evaluation_ : 0x1p63)),
      runaway_(whole_passes(10 * static_cast<double>(limit_) + 1e6 * passes_per_evaluation_)),
      counters_(workers.threads) {}

std::size_t BudgetCounter::take_gradients(std::size_t cases) {
  const std::size_t taken = std::max<std::size_t>(affordable(cases, gradient_passes), 1);
  charge(gradient_passes * taken);
  return taken;
}

std::size_t BudgetCounter::affordable(std::size_t calls, std::size_t passes_each) const {
  const std::uint64_t left = limit_ - std::min(limit_, passes());
  if (static_cast<double>(calls) * static_cast<double>(passes_each) < static_cast<double>(left))
    return calls;
  const std::uint64_t fitting = (left + passes_each - 1) / passes_each;
  if (fitting >= calls) return calls;
  has_limited_.store(true, std::memory_order_relaxed);
  return fitting;
}

std::uint64_t BudgetCounter::passes() const {
  std::uint64_t total = 0;
  for (const Counter& counter : counters_) total += counter.passes;
  return total;
}

void BudgetCounter::restore(std::uint64_t passes, bool has_limited) {
  for (Counter& counter : counters_) counter.passes = std::exchange(passes, 0);
  has_limited_ = has_limited;
}

void BudgetCounter::throw_runaway() {
  throw Failure("one step of the trainer has gone on evaluating far past the run's budget");
}

}  // namespace brood
