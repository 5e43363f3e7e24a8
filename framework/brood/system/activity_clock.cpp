#include "brood/system/activity_clock.hpp"

#include <algorithm>
#include <ctime>
#include <string>
#include <utility>

#include "brood/system/cpu_clock.hpp"
#include "brood/system/files.hpp"

namespace brood {
namespace {

/// /proc/PID/stat starts "PID (NAME) STATE", and S is a sleep that the process chose.
bool is_sleeping(int process) {
  const std::string status = read_start("/proc/" + std::to_string(process) + "/stat", 64);
  const std::size_t name_end = status.rfind(')');
  return name_end == std::string::npos || status.substr(name_end).starts_with(") S");
}

}  // namespace

double ActivityClock::lap() {
  // A longer lap means that the caller was suspended too.
  constexpr double longest_lap = 0.5;
  const auto now = std::chrono::steady_clock::now();
  const std::chrono::duration<double> passed = now - std::exchange(sampled_at_, now);
  const double wall = std::min(passed.count(), longest_lap);

  clockid_t clock{};
  if (clock_getcpuclockid(process_, &clock) != 0) return 0;
  const double before = std::exchange(cpu_seconds_, clock_seconds(clock));
  if (is_sleeping(process_)) return wall;
  return before < 0 ? 0 : std::clamp(cpu_seconds_ - before, 0.0, wall);
}

}  // namespace brood
