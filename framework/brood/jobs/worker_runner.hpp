#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "brood/jobs/job.hpp"
#include "brood/jobs/watchdog.hpp"
#include "brood/plugins/worker.hpp"

namespace brood::jobs {

/// What the workers of a queue have in common.
class WorkerSettings {
 public:
  std::vector<std::string> command;  ///< See WorkerProcess.
  WorkerManifest manifest;
  double stall_seconds = 0;  ///< See Watchdog.

  Pace& pace_of(const Plan& plan) {
    const std::lock_guard lock(mutex_);
    return paces_[plan.problem_identity];
  }

 private:
  std::mutex mutex_;
  std::map<std::string, Pace> paces_;
};

/// Runs jobs in a worker process, one after another, and replaces the worker when it dies or hangs.
/// The worker dies with the thread that started it.
class WorkerRunner {
 public:
  WorkerRunner(Planner& planner, WorkerSettings& settings, RunSignals& signals)
      : planner_(planner), settings_(settings), signals_(signals) {}

  /// A crash, an exit or a hang gives a failed record. Throws Failure if no worker can be started.
  JobResult run(const Job& job, const Plan& plan);

 private:
  void choose_worker(const Plan& plan);

  Planner& planner_;
  WorkerSettings& settings_;
  RunSignals& signals_;
  std::optional<WorkerProcess> worker_;
  // What the worker has run.
  std::string plugins_;
  std::map<std::string, double> data_bytes_;  ///< By problem.
};

}  // namespace brood::jobs
