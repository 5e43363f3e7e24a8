#include "brood/jobs/memory_gate.hpp"

namespace brood::jobs {

MemoryGate::Reservation::Reservation(MemoryGate& gate, double bytes) : gate_(gate), bytes_(bytes) {
  std::unique_lock lock(gate.mutex_);
  const std::size_t ticket = gate.arrived_++;
  gate.changed_.wait(lock, [&] {
    return ticket == gate.admitted_ &&
           (gate.running_ == 0 || gate.reserved_ + bytes < gate.capacity_);
  });
  ++gate.admitted_;
  ++gate.running_;
  gate.reserved_ += bytes;
  gate.changed_.notify_all();
}

MemoryGate::Reservation::~Reservation() {
  const std::lock_guard lock(gate_.mutex_);
  --gate_.running_;
  gate_.reserved_ -= bytes_;
  gate_.changed_.notify_all();
}

}  // namespace brood::jobs
