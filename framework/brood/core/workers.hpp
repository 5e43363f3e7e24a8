#pragma once

#include <cstddef>

#include "brood/core/costs.hpp"
#include "brood/core/function_ref.hpp"

namespace brood {

/// work(begin, end) does the items in [begin, end).
using RangeWork = FunctionRef<void(std::size_t, std::size_t)>;

/// The threads of a run. With more than one, calls must be made in a TBB arena of that size.
/// Loops may nest: a thread that has finished its part of the outer loop helps with inner ones.
struct Workers {
  std::size_t threads = 1;

  /// Whether a loop is worth sharing. `cost` is roughly the multiply-adds of one item.
  bool share(std::size_t count, std::size_t cost) const {
    return threads > 1 && count > 1 && count * cost >= costs::least_shared_loop;
  }

  /// Calls work(i) for i in [0, count).
  template <class Work>
  void for_each(std::size_t count, std::size_t cost, const Work& work) const {
    const auto range = [&work](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) work(i);
    };
    share(count, cost) ? for_each_range(count, cost, range) : range(0, count);
  }
  void for_each_range(std::size_t count, std::size_t cost, RangeWork work) const;

  /// The calling thread's number, below `threads`.
  std::size_t current() const;
  static bool in_shared_loop();
};

}  // namespace brood
