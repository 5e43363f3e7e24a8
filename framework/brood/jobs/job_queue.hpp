#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "brood/jobs/job.hpp"

namespace brood::jobs {

/// Somewhere to run jobs: this machine's threads and worker processes (LocalQueue), or those of
/// every MPI rank (MpiQueue). One thread makes all the calls.
class JobQueue {
 public:
  /// Halts, and waits for the running jobs.
  virtual ~JobQueue() = default;

  virtual std::size_t threads() const = 0;
  /// Takes the job, perhaps with fewer threads than it asks for; or leaves it and returns false if
  /// there is no room. Every job that is taken gets one result.
  virtual bool submit(Job& job) = 0;
  /// The results since the last call, after waiting a moment for the first.
  virtual std::vector<JobResult> collect() = 0;
  /// Interrupts all jobs, present and future.
  virtual void halt() = 0;
  /// The sum of the finished fractions of the jobs that run in this process or its workers.
  virtual double underway() const = 0;
};

struct QueueSettings {
  std::size_t threads = 1;
  std::vector<std::string> worker_command{};  ///< See WorkerProcess.
  double stall_seconds = 0;                   ///< See Watchdog.
};

/// Jobs that are made only when the queue has room for them.
struct JobList {
  std::size_t count = 0;
  std::function<Job(std::size_t)> job;
  /// Called for each job that is recorded or lost.
  std::function<void(const JobResult&)> finish;
  const std::atomic<bool>* stop = nullptr;
  std::function<void()> tick{};  ///< Called many times a second.
};

/// Runs the jobs, each on one thread unless there are threads to spare. Every callback is made on
/// the caller's thread. Returns false if it was stopped. Before it throws, the running jobs save
/// their checkpoints.
bool run_jobs(JobQueue& queue, const JobList& jobs);

}  // namespace brood::jobs
