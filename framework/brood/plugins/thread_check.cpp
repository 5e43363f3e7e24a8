#include "brood/plugins/thread_check.hpp"

#include <atomic>
#include <chrono>
#include <ctime>
#include <future>
#include <thread>
#include <vector>

namespace brood {

bool survives_racing(std::size_t count, const std::function<std::string(std::size_t)>& call) {
  constexpr std::size_t threads = 4;
  constexpr std::size_t least_overlaps = 24;
  constexpr std::clock_t least_time = CLOCKS_PER_SEC / 50;
  constexpr std::clock_t most_time = CLOCKS_PER_SEC;

  std::vector<std::string> alone(count);
  for (std::size_t i = 0; i < count; ++i) alone[i] = call(i);

  const std::clock_t start = std::clock();
  std::atomic<std::size_t> finished = 0;
  std::atomic<std::size_t> overlaps = 0;
  std::atomic<bool> same = true;
  const auto is_over = [&] {
    return !same || std::clock() - start > (overlaps < least_overlaps ? most_time : least_time);
  };
  // Half of the threads never rest, and meet if there are two cores. The others keep waking up,
  // which breaks into a call even on one core.
  const auto race = [&](std::size_t thread) {
    const bool rests = thread % 2 == 1;
    for (std::size_t turn = thread * count / threads; !is_over();) {
      if (rests) std::this_thread::sleep_for(std::chrono::microseconds(1));
      for (std::size_t calls = rests ? 1 : count; calls > 0; --calls) {
        const std::size_t i = turn++ % count;
        const std::size_t before = finished;
        if (call(i) != alone[i]) same = false;
        if (finished++ != before) ++overlaps;
      }
    }
  };
  std::vector<std::future<void>> racers(threads);
  for (std::size_t thread = 0; thread < threads; ++thread)
    racers[thread] = std::async(std::launch::async, race, thread);
  for (std::future<void>& racer : racers) racer.get();
  return same;
}

}  // namespace brood
