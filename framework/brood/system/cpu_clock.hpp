#pragma once

#include <tbb/task_arena.h>
#include <tbb/task_scheduler_observer.h>

#include <ctime>
#include <map>
#include <mutex>

namespace brood {

/// The processor time that threads spend inside one TBB arena. Unlike the process's clock, it does
/// not count the runs that go on beside this one.
class ArenaCpuClock final : private tbb::task_scheduler_observer {
 public:
  /// Make it outside the arena, which must outlive it.
  explicit ArenaCpuClock(tbb::task_arena& arena);
  ~ArenaCpuClock() override;

  double seconds() const;

 private:
  void on_scheduler_entry(bool is_worker) override;
  void on_scheduler_exit(bool is_worker) override;

  mutable std::mutex mutex_;
  double of_earlier_visits_ = 0;
  std::map<clockid_t, double> entered_at_;  ///< For the clock of each thread that is inside.
};

/// The reading of one of the system's clocks.
double clock_seconds(clockid_t clock);

}  // namespace brood
