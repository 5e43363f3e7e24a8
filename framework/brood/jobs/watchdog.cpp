#include "brood/jobs/watchdog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

namespace brood::jobs {
namespace {

constexpr double first_heartbeat_seconds = 300;
constexpr double least_stall_seconds = 30;
/// Once the time budget is spent, or the run was asked to stop.
constexpr double least_overdue_seconds = 5;
constexpr double gaps_to_stall = 100;
/// Sorting, decomposing a covariance or scoring a large table gives no heartbeat, and takes longer
/// the larger the run is.
constexpr double serial_seconds_per_byte = 1e-5;

double heartbeats_per_iteration(const Plan& plan) {
  constexpr double for_held_out_episodes = 400;
  const std::size_t episodes = plan.facts.rows > 0 ? 1 : plan.facts.batch_of(plan.profile.batch);
  return for_held_out_episodes + 2 * static_cast<double>(plan.profile.population * episodes);
}

}  // namespace

Watchdog::Watchdog(const Plan& plan, double stall_seconds, Pace& pace)
    : stall_seconds_(stall_seconds),
      budget_seconds_(plan.budget.seconds),
      serial_seconds_(serial_seconds_per_byte * plan.estimated_bytes()),
      iteration_heartbeats_(heartbeats_per_iteration(plan)),
      pace_(pace) {}

double Watchdog::stall_limit(double gap) const {
  if (stall_seconds_ > 0) return stall_seconds_;
  const bool overdue = budget_seconds_ > 0 && elapsed_ > budget_seconds_;
  if (gap < 0) return serial_seconds_ + (overdue ? least_stall_seconds : first_heartbeat_seconds);
  return serial_seconds_ +
         std::max(overdue ? least_overdue_seconds : least_stall_seconds, gaps_to_stall * gap);
}

std::optional<std::string> Watchdog::advance(double seconds, bool heartbeat, bool resuming) {
  elapsed_ += seconds;
  silence_ += seconds;
  if (heartbeat) own_gap_ = std::max(own_gap_, std::exchange(silence_, 0));
  double gap = pace_.longest_gap;
  while (!resuming && gap < own_gap_)
    if (pace_.longest_gap.compare_exchange_weak(gap, own_gap_)) gap = own_gap_;
  const double limit = stall_limit(gap);
  if (silence_ > limit) return "stopped making progress, and was killed";
  // A run looks at the clock between iterations, so it may be late by one.
  const double allowed =
      2 * budget_seconds_ + limit + iteration_heartbeats_ * std::max({gap, own_gap_, 0.0});
  if (budget_seconds_ > 0 && elapsed_ > allowed)
    return "ran far past its time budget, and was killed";
  return std::nullopt;
}

bool Watchdog::unresponsive() const {
  return silence_ > std::max(least_overdue_seconds, 2 * pace_.longest_gap);
}

std::string with_plugins(const std::vector<Origin>& plugins) {
  std::string text;
  for (const Origin& plugin : plugins)
    text += fmt::format("{} {}", text.empty() ? " with the plugin" : " or",
                        std::filesystem::path(plugin.path).filename().string());
  return text;
}

}  // namespace brood::jobs
