#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>

namespace brood::jobs {

/// Lets work start, in the order of arrival, once it fits in memory beside what is running. Work
/// that needs all of the memory, or more, runs alone.
class MemoryGate {
 public:
  explicit MemoryGate(double bytes) : capacity_(bytes) {}
  double capacity() const { return capacity_; }

  /// Waits for the memory, and holds it for its own lifetime.
  class Reservation {
   public:
    Reservation(MemoryGate& gate, double bytes);
    ~Reservation();
    Reservation(const Reservation&) = delete;
    Reservation& operator=(const Reservation&) = delete;

   private:
    MemoryGate& gate_;
    double bytes_;
  };

 private:
  double capacity_;
  std::mutex mutex_;
  std::condition_variable changed_;
  double reserved_ = 0;
  std::size_t running_ = 0;
  std::size_t arrived_ = 0;
  std::size_t admitted_ = 0;
};

}  // namespace brood::jobs
