#pragma once

#include <atomic>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "brood/core/json.hpp"
#include "brood/sdk/registry.hpp"

namespace brood {

/// One of `count` processes that divide a sweep without talking to each other.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;
};

/// Reads "I/N". Throws InputError.
Shard parse_shard(const std::string& text);

struct SweepProgress {
  std::size_t done = 0;  ///< Trials that this call has run.
  std::size_t failed = 0;
  std::size_t total = 0;  ///< The most that it will have run in the end.
  double fraction = 0;    ///< Of the total, with the finished parts of running trials.
};

/// How to run. None of it changes a trial's result.
struct SweepOptions {
  /// The folder of results. If it is empty, the experiment gets one of its own under results/.
  std::filesystem::path out = "results";
  std::size_t threads = 0;  ///< 0 for the cores that the process is allocated.
  Shard shard{};
  bool retry_failed = false;
  bool keep_models = false;  ///< Even if the experiment does not ask for it.
  double checkpoint_seconds = 60;
  /// Once it is set, running trials save checkpoints and the call returns.
  const std::atomic<bool>* stop = nullptr;
  /// Called once the experiment has passed its checks, with what was understood of its data.
  std::function<void(const std::string&)> announce{};
  /// Called on the caller's thread, before the first trial and many times a second after. An MPI
  /// rank other than 0 calls it only that first time.
  std::function<void(const SweepProgress&)> observer{};
  /// A plugin's trial is killed after this long without progress; 0 lets the limit follow its pace.
  double stall_seconds = 0;
  /// Whether the processes that `mpirun` or `srun` has started share the sweep, if it has no shard.
  bool follow_launcher = true;
  /// Keep every finished trial's last state for a larger budget, and not only the cheap ones.
  bool keep_states = false;
  /// The program in which plugins run, if not brood's own. It must call serve_jobs().
  std::vector<std::string> worker_command{};
  /// If not empty, the experiment's TOML. Its file is then not read, and need not exist.
  std::string text{};
};

/// The best configuration of a method on a problem.
struct Winner {
  std::string problem;
  std::string method;
  std::string label;
  std::string command;  ///< The `brood train` line that runs it.
  std::string model{};  ///< The file of its best seed's model, if models are kept.
};

/// The counts are of a shard's own trials.
struct SweepResult {
  std::size_t ran = 0;
  std::size_t reused = 0;
  std::size_t failed = 0;   ///< Among those that were run or reused.
  std::size_t killed = 0;   ///< Trials killed from outside or out of memory; they stay missing.
  std::size_t missing = 0;  ///< Of the whole study, and at most.
  bool interrupted = false;
  /// False in the ranks of an MPI job other than 0, where all else is empty.
  bool leader = true;
  std::vector<std::string> skipped{};
  std::map<std::string, std::size_t> errors{};

  // Once nothing is missing:
  std::string ranking{};          ///< A table for each problem.
  std::vector<Winner> winners{};  ///< By problem, the best first.

  std::filesystem::path out{};
  /// A line for each trial that crashed, hung or was killed in this call, with its name.
  std::vector<std::string> notices{};

  /// The ranking, the best commands and the counts.
  std::string summary() const;
  /// Why trials failed or are missing.
  std::string warnings() const;
  Json json() const;
};

/// Runs those of an experiment's trials that `options.out` has no record of. Under an MPI launcher
/// every rank calls it, and they share the work. Throws InputError before any trial starts if the
/// experiment is wrong, and Failure if results cannot be stored.
///
///     std::cout << brood::run_sweep("study.toml", {.out = "results"}).summary();
SweepResult run_sweep(const std::filesystem::path& experiment, const SweepOptions& options = {},
                      Registry registry = builtin_registry());

/// What run_sweep() would do.
struct SweepForecast {
  std::string listing;  ///< A line for each configuration, with its seeds.
  std::size_t trials = 0;
  std::size_t done = 0;
  std::size_t undecided = 0;  ///< The most trials that tuning will add to the listed ones.
  std::size_t threads = 1;
  std::vector<std::string> skipped{};
  // For the trials still to run.
  double core_seconds = 0;
  double memory_bytes = 0;
  double disk_bytes = 0;
  std::vector<std::string> errors{};  ///< Of the trials that failed while they were being timed.

  std::string summary() const;
  Json json() const;
};

/// Checks the experiment and times the start of a few of its trials. It writes nothing.
SweepForecast forecast_sweep(const std::filesystem::path& experiment,
                             const SweepOptions& options = {},
                             Registry registry = builtin_registry());

}  // namespace brood
