#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "brood/jobs/job_queue.hpp"
#include "brood/jobs/job_runner.hpp"
#include "brood/jobs/memory_gate.hpp"
#include "brood/jobs/worker_runner.hpp"

namespace brood::jobs {

/// This machine's threads, each running one job at a time. A thread hands a job that uses a plugin
/// to a worker process of its own, unless the job also uses code that only this program has.
///
/// They are not TBB tasks, because a task that waits for its own parallel loop may start another
/// trial meanwhile.
class LocalQueue final : public JobQueue {
 public:
  /// `planner` plans with `registry`, and both outlive the queue.
  LocalQueue(const Registry& registry, Planner& planner, const QueueSettings& settings);
  ~LocalQueue() override;

  std::size_t threads() const override { return signals_.size(); }
  bool submit(Job& job) override;
  std::vector<JobResult> collect() override { return collect(std::chrono::milliseconds(50)); }
  void halt() override;
  double underway() const override;

  /// The results since the last call, after waiting this long at most for the first.
  std::vector<JobResult> collect(std::chrono::microseconds patience);
  /// Takes the job, however many are waiting.
  void push(Job job);
  /// Jobs whose results have not been collected.
  std::size_t size() const { return size_; }

 private:
  void work(RunSignals& signals);
  JobResult run(const Job& job, bool alone, JobRunner& here, WorkerRunner& apart);

  Planner& planner_;
  WorkerSettings worker_settings_;
  MemoryGate memory_;
  std::vector<RunSignals> signals_;  ///< For each thread.
  std::atomic<bool> halted_ = false;
  std::size_t size_ = 0;

  std::mutex mutex_;
  std::condition_variable submitted_;
  std::condition_variable finished_;
  std::deque<Job> jobs_;
  std::vector<JobResult> results_;
  bool closing_ = false;
  std::vector<std::thread> threads_;  ///< Started as jobs arrive.
};

}  // namespace brood::jobs
