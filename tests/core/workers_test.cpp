#include "brood/core/workers.hpp"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <utility>
#include <vector>

#include "support/catch.hpp"

using namespace brood;

namespace {

constexpr std::size_t dear = 10'000'000;

template <class Work>
void with_workers(std::size_t threads, const Work& work) {
  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(static_cast<int>(threads)).execute([&] { work(Workers{threads}); });
}

}  // namespace

TEST_CASE("workers do every item once, whatever the count, the cost and the threads") {
  with_workers(GENERATE(1, 2, 7, 70), [](Workers workers) {
    for (const std::size_t count : {0, 1, 2, 5, 69, 1000, 100'003})
      for (const std::size_t cost : {std::size_t{0}, std::size_t{30}, dear}) {
        std::vector<std::atomic<int>> visits(count);
        workers.for_each(count, cost, [&](std::size_t i) { ++visits[i]; });
        CHECK(std::ranges::all_of(visits, [](int each) { return each == 1; }));
      }
  });
}

TEST_CASE("a thread that waits in an inner loop starts no other outer item") {
  with_workers(5, [](Workers workers) {
    std::atomic<int> overlaps = 0;
    std::atomic<int> inner = 0;
    for (int round = 0; round < 50; ++round)
      workers.for_each(9, dear, [&](std::size_t) {
        thread_local bool busy = false;
        overlaps += std::exchange(busy, true) ? 1 : 0;
        workers.for_each(200, dear, [&](std::size_t) { ++inner; });
        busy = false;
      });
    CHECK(overlaps == 0);
    CHECK(inner == 50 * 9 * 200);
  });
}

TEST_CASE("an item's exception reaches the caller") {
  with_workers(3, [](Workers workers) {
    const auto fail = [](std::size_t i) {
      if (i == 77) throw std::runtime_error("boom");
    };
    CHECK_THROWS_WITH(workers.for_each(100, dear, fail), "boom");
    CHECK_FALSE(Workers::in_shared_loop());
  });
}
