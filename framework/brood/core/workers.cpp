#include "brood/core/workers.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <array>
#include <atomic>

namespace brood {
namespace {

/// A thread starts on the same stretch of every loop, so that it finds its data in its own cache,
/// and then helps with the other stretches.
struct alignas(128) Stretch {
  Stretch() {}  // NOLINT: most are never used
  std::size_t next;
  std::size_t end;
};

/// Whether this thread is inside a shared loop.
thread_local bool is_inside = false;

class Inside {
 public:
  Inside() { is_inside = true; }
  ~Inside() { is_inside = before_; }

 private:
  bool before_ = is_inside;
};

}  // namespace

void Workers::for_each_range(std::size_t count, std::size_t cost, RangeWork work) const {
  if (!share(count, cost)) return work(0, count);
  const std::size_t claim = costs::smallest_claim / cost + 1;
  const std::size_t helpers = std::min(threads, (count + claim - 1) / claim);

  std::array<Stretch, 64> stretches;
  const std::size_t used = std::min(helpers, stretches.size());
  for (std::size_t i = 0; i < used; ++i)
    stretches[i].next = i * count / used, stretches[i].end = (i + 1) * count / used;

  const auto help = [&stretches, used, claim, work, own = *this](std::size_t) {
    const Inside inside;
    for (std::size_t visits = 0, i = own.current(); visits < used; ++visits, ++i) {
      Stretch& stretch = stretches[i % used];
      const std::atomic_ref next(stretch.next);
      for (std::size_t at = 0;
           (at = next.fetch_add(claim, std::memory_order_relaxed)) < stretch.end;)
        work(at, std::min(at + claim, stretch.end));
    }
  };
  const auto start = [&] {
    tbb::parallel_for(std::size_t{0}, helpers, help, tbb::simple_partitioner());
  };
  // Isolated, so that a thread that waits here starts no outer item on top of its scratch.
  is_inside ? tbb::this_task_arena::isolate(start) : start();
}

bool Workers::in_shared_loop() { return is_inside; }

std::size_t Workers::current() const {
  if (threads == 1) return 0;
  return std::min<std::size_t>(tbb::this_task_arena::current_thread_index(), threads - 1);
}

}  // namespace brood
