#pragma once

#include <atomic>

namespace brood {
namespace detail {

/// The flag that this process's watchdog reads and clears. A worker points it into memory that it
/// shares with its parent.
extern std::atomic<bool>* heartbeat_flag;

}  // namespace detail

/// Says that the run is making progress, so that it is not killed as hung. The engine calls it for
/// every child and every episode. Call it yourself within a step that takes minutes.
inline void heartbeat() {
  // Reading first keeps the cache line shared among threads.
  if (!detail::heartbeat_flag->load(std::memory_order_relaxed))
    detail::heartbeat_flag->store(true, std::memory_order_relaxed);
}

}  // namespace brood
