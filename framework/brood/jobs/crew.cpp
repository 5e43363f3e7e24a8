#include "brood/jobs/crew.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <memory>
#include <new>
#include <utility>

namespace brood::sweep {
namespace {

std::span<Signals> shared_signals(std::size_t count) {
  void* memory = mmap(nullptr, count * sizeof(Signals), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  const std::span signals(static_cast<Signals*>(memory), count);
  std::ranges::uninitialized_default_construct(signals);
  return signals;
}

}  // namespace

Crew::Crew(const Registry& registry, Planner& planner, std::size_t threads)
    : quarantined_(std::ranges::any_of(
          registry.entries(), [](const auto& entry) { return !entry.origin.path.empty(); })),
      signals_(shared_signals(threads)) {
  for (Signals& signals : signals_) hands_.emplace_back(planner, signals, quarantined_);
}

Crew::~Crew() {
  halt();
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  submitted_.notify_all();
  for (std::thread& thread : threads_) thread.join();
  hands_.clear();
  munmap(signals_.data(), signals_.size_bytes());
}

void Crew::halt() {
  for (Signals& signals : signals_) signals.halt = true;
}

double Crew::underway() const {
  double sum = 0;
  for (const Signals& signals : signals_) sum += signals.fraction;
  return sum;
}

void Crew::submit(Job job) {
  // Before the first thread: a fork beside running threads may copy a lock that is held.
  if (quarantined_ && threads_.empty())
    for (Hand& hand : hands_) hand.quarantine.start();
  {
    const std::lock_guard lock(mutex_);
    jobs_.push_back(std::move(job));
  }
  submitted_.notify_one();
  if (threads_.size() < threads())
    threads_.emplace_back(&Crew::work, this, std::ref(hands_[threads_.size()]));
}

std::vector<JobResult> Crew::collect(std::chrono::microseconds patience) {
  std::unique_lock lock(mutex_);
  finished_.wait_for(lock, patience, [&] { return !results_.empty(); });
  return std::exchange(results_, {});
}

void Crew::work(Hand& hand) {
  auto& [signals, runner, quarantine] = hand;
  std::unique_lock lock(mutex_);
  while (true) {
    submitted_.wait(lock, [&] { return closing_ || !jobs_.empty(); });
    if (closing_) return lock.unlock();
    const Job job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    JobResult result;
    try {
      // Processor time is counted by thread or by process, so trials that have several threads
      // each and may run side by side need a process each.
      const bool apart = quarantined_ || (job.threads > 1 && threads() >= 4);
      result = apart ? quarantine.run(job) : runner.run(job);
    } catch (const std::exception& error) {
      result = {JobResult::End::failure, job.trial, error.what()};
    }
    signals.fraction = 0;
    lock.lock();
    results_.push_back(std::move(result));
    finished_.notify_one();
  }
}

}  // namespace brood::sweep
