#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "brood/jobs/job.hpp"
#include "brood/jobs/quarantine.hpp"

namespace brood::sweep {

/// This process's threads, each running one job at a time. They are not TBB tasks, because a task
/// that waits for its own parallel loop may start another trial meanwhile.
class Crew {
 public:
  /// With plugins in the registry, each thread runs its jobs in a Quarantine.
  Crew(const Registry& registry, Planner& planner, std::size_t threads);
  /// Halts, and waits for the running jobs to save their checkpoints.
  ~Crew();
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  std::size_t threads() const { return signals_.size(); }
  /// Every job gets one result.
  void submit(Job job);
  /// The results since the last call, after waiting this long at most for the first.
  std::vector<JobResult> collect(std::chrono::microseconds patience);
  /// Interrupts all jobs, present and future.
  void halt();
  /// The sum of the running jobs' fractions.
  double underway() const;

 private:
  struct Hand {
    Hand(Planner& planner, Signals& shared, bool supervised)
        : signals(shared), runner(planner, shared), quarantine(runner, supervised) {}
    Signals& signals;
    JobRunner runner;
    Quarantine quarantine;
  };

  void work(Hand& hand);

  bool quarantined_;
  std::span<Signals> signals_;  ///< For each thread, in memory that child processes share.

  std::deque<Hand> hands_;

  std::mutex mutex_;
  std::condition_variable submitted_;
  std::condition_variable finished_;
  std::deque<Job> jobs_;
  std::vector<JobResult> results_;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace brood::sweep
