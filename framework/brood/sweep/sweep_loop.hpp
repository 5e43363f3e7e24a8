#pragma once

#include <chrono>
#include <string>
#include <unordered_set>
#include <vector>

#include "brood/jobs/job_queue.hpp"
#include "brood/sweep/tuning/scheduler.hpp"

namespace brood::sweep {

/// Runs the scheduler's trials round by round, and stores their records in `options.out`.
class SweepLoop {
 public:
  SweepLoop(const Experiment& experiment, const SweepOptions& options, Scheduler& scheduler,
            Records& records)
      : experiment_(experiment), options_(options), scheduler_(scheduler), records_(records) {}

  /// The result has the counts, but no ranking.
  SweepResult run(jobs::JobQueue& queue);

 private:
  bool sharded() const { return options_.shard.count > 1; }
  bool owns(const PlannedTrial& trial) const;
  bool settled(const std::string& trial) const;
  void decide();
  std::vector<PlannedTrial> next_round();
  jobs::Job job_for(const PlannedTrial& trial) const;
  void store(const jobs::JobResult& job);
  void report_progress(double underway);
  void keep_abandoned_checkpoints();
  void clear_leftovers() const;
  void count_trials();

  const Experiment& experiment_;
  const SweepOptions& options_;
  Scheduler& scheduler_;
  Records& records_;

  SweepResult result_;
  SweepProgress progress_;
  std::unordered_set<std::string> failed_now_;
  std::unordered_set<std::string> lost_;
  double room_for_states_ = 0;  ///< The bytes that this shard may still add.
  std::size_t rounds_ = 0;
  bool began_while_tuning_ = false;
  bool confirms_all_ = false;  ///< This shard runs the winners' trials of every shard.
  bool study_changed_ = false;
  std::chrono::steady_clock::time_point next_write_;
};

}  // namespace brood::sweep
