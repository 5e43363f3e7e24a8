#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "brood/run/plan.hpp"

namespace brood::jobs {

/// The longest wait for a heartbeat that any run of one problem has come through, in seconds.
/// Negative until there has been a heartbeat.
struct Pace {
  std::atomic<double> longest_gap = -1;
};

/// Decides when a run has hung. A slow run is told from a hung one by its pace: see
/// docs/sweeps.md for the rule.
class Watchdog {
 public:
  /// `stall_seconds`, unless it is 0, is the longest wait for a heartbeat, whatever the pace.
  Watchdog(const Plan& plan, double stall_seconds, Pace& pace);

  /// Takes the seconds since the last call, and whether there was a heartbeat in them. If the run
  /// must be killed, returns why, as words that continue "the trial ...". A run that is `resuming`
  /// breeds before it first evaluates, so its heartbeats do not show the problem's pace yet.
  std::optional<std::string> advance(double seconds, bool heartbeat, bool resuming = false);
  /// Whether a run that was asked to stop is unlikely ever to hear it.
  bool unresponsive() const;

 private:
  double stall_limit(double gap) const;

  double stall_seconds_;
  double budget_seconds_;
  double serial_seconds_;  ///< What the engine's own steps may take between heartbeats.
  double iteration_heartbeats_;
  Pace& pace_;
  double elapsed_ = 0;
  double silence_ = 0;
  double own_gap_ = -1;
};

/// How long runs that were asked to stop have to save their checkpoints. Slurm allows 30 s.
inline constexpr double grace_seconds = 25;

/// " with the plugin a.cpp or b.cpp", or nothing.
std::string with_plugins(const std::vector<Origin>& plugins);

}  // namespace brood::jobs
