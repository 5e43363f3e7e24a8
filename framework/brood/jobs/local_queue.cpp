#include "brood/jobs/local_queue.hpp"

#include <algorithm>
#include <utility>

#include "brood/system/machine.hpp"

namespace brood::jobs {
namespace {

/// Estimates leave out the program, its stacks and the loaded files.
constexpr double share_of_memory = 0.7;

}  // namespace

LocalQueue::LocalQueue(const Registry& registry, Planner& planner, const QueueSettings& settings)
    : planner_(planner), memory_(share_of_memory * usable_memory()), signals_(settings.threads) {
  worker_settings_.command = settings.worker_command;
  worker_settings_.manifest = WorkerManifest::of(registry);
  worker_settings_.stall_seconds = settings.stall_seconds;
}

LocalQueue::~LocalQueue() {
  halt();
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  submitted_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void LocalQueue::halt() {
  halted_ = true;
  for (RunSignals& signals : signals_) signals.halt = true;
}

double LocalQueue::underway() const {
  double sum = 0;
  for (const RunSignals& signals : signals_) sum += signals.fraction;
  return sum;
}

bool LocalQueue::submit(Job& job) {
  // Waiting jobs keep the threads busy while the caller stores results.
  constexpr std::size_t jobs_per_thread = 8;
  if (size_ >= jobs_per_thread * threads()) return false;
  push(std::move(job));
  return true;
}

void LocalQueue::push(Job job) {
  if (threads_.size() < std::min(size_ + 1, threads()))
    threads_.emplace_back(&LocalQueue::work, this, std::ref(signals_[threads_.size()]));
  job.threads = std::min(job.threads, threads());
  {
    const std::lock_guard lock(mutex_);
    jobs_.push_back(std::move(job));
  }
  ++size_;
  submitted_.notify_one();
}

std::vector<JobResult> LocalQueue::collect(std::chrono::microseconds patience) {
  std::unique_lock lock(mutex_);
  finished_.wait_for(lock, patience, [&] { return !results_.empty(); });
  size_ -= results_.size();
  return std::exchange(results_, {});
}

JobResult LocalQueue::run(const Job& job, bool alone, JobRunner& here, WorkerRunner& apart) {
  try {
    if (halted_) return {JobResult::End::interrupted, job.trial};
    const Plan& plan = here.plan(job);
    const MemoryGate::Reservation reservation(memory_,
                                              alone ? memory_.capacity() : plan.estimated_bytes());
    if (halted_) return {JobResult::End::interrupted, job.trial};
    return needs_worker(plan) ? apart.run(job, plan) : here.run(job);
  } catch (const std::exception&) {
    return result_of_exception(job);
  }
}

void LocalQueue::work(RunSignals& signals) {
  JobRunner here(planner_, signals);
  WorkerRunner apart(planner_, worker_settings_, signals);
  std::unique_lock lock(mutex_);
  while (true) {
    submitted_.wait(lock, [&] { return closing_ || !jobs_.empty(); });
    if (closing_) return;
    const Job job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    JobResult result = run(job, false, here, apart);
    // The trials beside it may have taken its memory.
    if (result.end == JobResult::End::lost) result = run(job, true, here, apart);
    signals.fraction = 0;
    lock.lock();
    results_.push_back(std::move(result));
    finished_.notify_one();
  }
}

}  // namespace brood::jobs
