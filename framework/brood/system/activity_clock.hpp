#pragma once

#include <chrono>

namespace brood {

/// Measures the time that a process has had at its disposal: while it computed, or slept by its own
/// choice. Time for which it was suspended, waited for a core or waited for a disk does not count.
/// It samples the process's state, so call lap() many times a second.
class ActivityClock {
 public:
  explicit ActivityClock(int process) : process_(process) {}

  /// Such seconds since the last call.
  double lap();

 private:
  int process_;
  std::chrono::steady_clock::time_point sampled_at_ = std::chrono::steady_clock::now();
  double cpu_seconds_ = -1;
};

}  // namespace brood
