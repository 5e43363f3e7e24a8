#pragma once

#include <cstddef>

namespace brood {

/// The threads of a run. With more than one, calls must be made in a TBB arena of that size.
/// Loops may nest: a thread that has finished its part of the outer loop helps with inner ones.
struct Workers {
  using RangeCall = void (*)(const void* work, std::size_t begin, std::size_t end);

  std::size_t threads = 1;

  /// Whether a loop is worth sharing. `cost` is roughly the multiply-adds of one item.
  bool share(std::size_t count, std::size_t cost) const {
    constexpr std::size_t least = 1'500'000;  // some ten microseconds
    return threads > 1 && count > 1 && count * cost >= least;
  }

  /// Calls work(i) for i in [0, count).
  template <class Work>
  void for_each(std::size_t count, std::size_t cost, const Work& work) const {
    const RangeCall call = [](const void* erased, std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) (*static_cast<const Work*>(erased))(i);
    };
    if (share(count, cost)) return run_ranges(count, cost, &work, call);
    for (std::size_t i = 0; i < count; ++i) work(i);
  }
  void run_ranges(std::size_t count, std::size_t cost, const void* work, RangeCall call) const;

  /// The calling thread's number, below `threads`.
  std::size_t current() const;
  static bool in_shared_loop();
};

}  // namespace brood
