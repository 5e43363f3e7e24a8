#include "cli/supervisor.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>

#include "brood/core/error.hpp"
#include "brood/core/heartbeat.hpp"
#include "brood/system/activity_clock.hpp"

namespace brood::cli {
namespace {

[[noreturn]] void end_program(const std::string& message, int status) {
  warn(message);
  std::_Exit(status);
}

}  // namespace

void add_stall_option(po::options_description& options) {
  options.add_options()("stall-seconds", po::value<double>()->value_name("S"),
                        "kill a plugin's run after S seconds without progress, or never with inf "
                        "(default: 30 or more, by its pace)");
}

double stall_seconds(const po::variables_map& given) {
  if (given.count("stall-seconds") == 0) return 0;
  const double seconds = given["stall-seconds"].as<double>();
  if (!(seconds > 0))
    throw InputError(fmt::format("--stall-seconds must be above 0, not {}", seconds));
  return seconds;
}

Supervisor::Supervisor() : stop_(stop_on_signals()), thread_(&Supervisor::watch, this) {}

Supervisor::~Supervisor() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  closed_.notify_one();
  thread_.join();
}

Outcome Supervisor::run(const Plan& plan, std::uint64_t seed, const RunOptions& options,
                        double stall_seconds) {
  if (const std::lock_guard lock(mutex_); !plan.plugins.empty()) {
    watchdog_.emplace(plan, stall_seconds, pace_);
    plugins_ = jobs::with_plugins(plan.plugins);
  }
  RunOptions watched = options;
  watched.stop = &stop_;
  watched.on_resume = [&](const std::filesystem::path& from) {
    resuming_ = true;
    if (options.on_resume) options.on_resume(from);
  };
  watched.observer = [&](const Progress& progress) {
    resuming_.store(false, std::memory_order_relaxed);
    if (options.observer) options.observer(progress);
  };
  work_began();
  Outcome outcome = brood::run(plan, seed, watched);
  const std::lock_guard lock(mutex_);
  watchdog_.reset();
  return outcome;
}

void Supervisor::watch() {
  constexpr std::chrono::duration<double> interval(0.05);
  // A sweep kills its own workers first, and then needs a moment to sum up.
  constexpr double longest_stop = jobs::grace_seconds + 2;
  ActivityClock clock(getpid());
  double stopping_for = 0;
  std::unique_lock lock(mutex_);
  while (!closed_.wait_for(lock, interval, [&] { return closing_; })) {
    const auto hang =
        watchdog_
            ? watchdog_->advance(clock.lap(), detail::heartbeat_flag->exchange(false), resuming_)
            : std::nullopt;
    if (!stop_ && hang)
      end_program(
          fmt::format("the run{} {}; if it was only slow, give --stall-seconds", plugins_, *hang),
          exit_failed);
    if (!stop_) continue;
    if (!working_) end_program("interrupted", exit_interrupted);
    stopping_for += interval.count();
    if (stopping_for > longest_stop || (watchdog_ && watchdog_->unresponsive()))
      end_program(
          "interrupted in mid-iteration; the same command continues from the last "
          "checkpoint, if there is one",
          exit_interrupted);
  }
}

}  // namespace brood::cli
