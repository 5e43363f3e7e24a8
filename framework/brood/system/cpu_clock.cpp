#include "brood/system/cpu_clock.hpp"

#include <pthread.h>

namespace brood {
namespace {

clockid_t clock_of_this_thread() {
  clockid_t clock{};
  pthread_getcpuclockid(pthread_self(), &clock);
  return clock;
}

}  // namespace

double clock_seconds(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

ArenaCpuClock::ArenaCpuClock(tbb::task_arena& arena) : task_scheduler_observer(arena) {
  observe(true);
}

ArenaCpuClock::~ArenaCpuClock() { observe(false); }

double ArenaCpuClock::seconds() const {
  const std::lock_guard lock(mutex_);
  double total = of_earlier_visits_;
  for (const auto& [clock, start] : entered_at_) total += clock_seconds(clock) - start;
  return total;
}

void ArenaCpuClock::on_scheduler_entry(bool /*is_worker*/) {
  const clockid_t clock = clock_of_this_thread();
  const std::lock_guard lock(mutex_);
  entered_at_.try_emplace(clock, clock_seconds(clock));
}

void ArenaCpuClock::on_scheduler_exit(bool /*is_worker*/) {
  const clockid_t clock = clock_of_this_thread();
  const std::lock_guard lock(mutex_);
  if (const auto visit = entered_at_.extract(clock))
    of_earlier_visits_ += clock_seconds(clock) - visit.mapped();
}

}  // namespace brood
