#pragma once

#include <cstddef>

// The cost model that decides which loops are shared among threads. Its unit is a multiply-add of a
// core that does about 130 in a nanosecond. No result depends on these numbers.

namespace brood::costs {

/// A loop that costs less, about 10 µs, stays on the calling thread.
inline constexpr std::size_t least_shared_loop = 1'500'000;
/// What a thread claims of a shared loop at a time.
inline constexpr std::size_t smallest_claim = 200'000;
/// Assumed of users' code until it has been timed.
inline constexpr std::size_t unknown_call = 1'000'000;
/// Converts a measured time. It is half of a core's rate, since the timed call runs cold.
inline constexpr std::size_t per_nanosecond = 64;

/// Crossover and mutation of one child.
constexpr std::size_t breeding(std::size_t genes) { return 8000 + 16 * genes; }
inline constexpr std::size_t normal_draw = 32;
/// Reading a gene that is often in another core's cache.
inline constexpr std::size_t shared_read = 24;
/// Reading a float that is in no cache.
inline constexpr std::size_t memory_read = 64;

}  // namespace brood::costs
