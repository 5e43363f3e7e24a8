#pragma once

#include <map>
#include <vector>

#include "brood/backends/best_candidate.hpp"
#include "brood/problems/task.hpp"
#include "brood/sdk/candidates.hpp"

namespace brood {

/// Scores candidates on this process's threads. A group is written, clipped to the bounds and
/// scored by one thread, while it is in cache. How the work is shared changes no result.
class CpuBackend {
 public:
  CpuBackend(const Task& task, const Bounds& bounds);

  /// Fills the first scores.scored() rows, on the task's present batch. `cost` is that of writing
  /// and scoring one candidate. If `best` is given, a better candidate takes its place.
  void evaluate(WriteCandidates write, std::size_t cost, Scores& scores, BestCandidate* best);
  /// The same without writing them, if the task will. Returns what Task::low_rank_losses does.
  std::optional<double> evaluate(const LowRankChildren& children, Scores& scores,
                                 BestCandidate* best);
  /// See Evaluator::for_each_group.
  void for_each_group(std::size_t count, std::size_t cost, RangeWork work) const;

 private:
  const Task& task_;
  const Bounds& bounds_;
  std::vector<BestCandidate> best_of_thread_;
  /// What an item took last time, in multiply-adds, by what its loop declared.
  mutable std::map<std::size_t, std::size_t> measured_costs_;
};

}  // namespace brood
