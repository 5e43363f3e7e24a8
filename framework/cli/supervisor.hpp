#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "brood/jobs/watchdog.hpp"
#include "brood/run/run.hpp"
#include "cli/command.hpp"

namespace brood::cli {

void add_stall_option(po::options_description& options);
/// --stall-seconds, or 0 for the default.
double stall_seconds(const po::variables_map& given);

/// A thread that ends the program when the work itself cannot: at once on a signal that comes
/// before there is anything to save, and otherwise when the grace for checkpoints has passed.
class Supervisor {
 public:
  Supervisor();
  ~Supervisor();

  /// The flag of stop_on_signals().
  const std::atomic<bool>& stop() const { return stop_; }
  /// From now on the work polls stop(), and has checkpoints to save.
  void work_began() { working_ = true; }
  /// run(), under this supervision. If it uses a plugin and hangs, the program fails.
  Outcome run(const Plan& plan, std::uint64_t seed, const RunOptions& options,
              double stall_seconds);

 private:
  void watch();

  const std::atomic<bool>& stop_;
  std::atomic<bool> working_ = false;
  std::atomic<bool> resuming_ = false;
  std::mutex mutex_;
  std::condition_variable closed_;
  bool closing_ = false;
  jobs::Pace pace_;
  std::optional<jobs::Watchdog> watchdog_;
  std::string plugins_;
  std::thread thread_;
};

}  // namespace brood::cli
