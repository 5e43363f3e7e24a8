#include "brood/system/awake_clock.hpp"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace brood {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

/// A thread reads it at every tick, so a long gap between readings means that nothing ran.
class AwakeClock {
 public:
  Clock::duration read() {
    const std::lock_guard lock(mutex_);
    const Clock::duration gap = Clock::now() - last_;
    last_ += gap;
    return awake_ += gap > longest_gap ? tick : gap;
  }

 private:
  static constexpr Clock::duration tick = 25ms;
  static constexpr Clock::duration longest_gap = 250ms;

  void keep_reading(const std::stop_token& stop) {
    std::mutex unshared;
    std::unique_lock lock(unshared);
    for (std::condition_variable_any sleep; !stop.stop_requested(); read())
      sleep.wait_for(lock, stop, tick, [] { return false; });
  }

  std::mutex mutex_;
  Clock::time_point last_ = Clock::now();
  Clock::duration awake_{};
  std::jthread ticker_{[this](const std::stop_token& stop) { keep_reading(stop); }};
};

}  // namespace

double awake_seconds() {
  static AwakeClock clock;
  return std::chrono::duration<double>(clock.read()).count();
}

}  // namespace brood
