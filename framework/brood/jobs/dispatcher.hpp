#pragma once

#include <atomic>
#include <functional>

#include "brood/jobs/crew.hpp"
#include "brood/jobs/ranks.hpp"

namespace brood::sweep {

/// Hands jobs to this process's threads and to other ranks as they fall idle.
struct Dispatcher {
  Crew& crew;
  Ranks& ranks;
  const std::atomic<bool>* stop = nullptr;
  std::function<void()> tick{};  ///< Called many times a second.

  /// Runs job(0) to job(count - 1), and calls `finish` on this thread for each that is recorded or
  /// killed. Jobs get one thread each unless there are threads to spare. Returns false if it was
  /// stopped. Before it throws, running jobs save their checkpoints.
  bool run(std::size_t count, const std::function<Job(std::size_t)>& job,
           const std::function<void(const JobResult&)>& finish);
};

}  // namespace brood::sweep
