#include "brood/sweep/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "brood/jobs/mpi_queue.hpp"
#include "brood/sweep/folder.hpp"
#include "brood/sweep/models.hpp"
#include "brood/sweep/sweep_loop.hpp"
#include "brood/sweep/winners.hpp"
#include "brood/system/machine.hpp"

namespace brood {
namespace {

using namespace sweep;

void announce(const SweepOptions& options, const std::string& text) {
  if (options.announce) options.announce(text);
}

/// The tasks of a plain `srun` would otherwise each run the whole sweep.
void take_launched_shard(SweepOptions& options) {
  const jobs::LaunchedTask task = jobs::launched_task();
  if (task.count == 1) return;
  options.shard = {task.index, task.count};
  announce(options, fmt::format("srun started {1} tasks without MPI, so this one runs --shard "
                                "{0}/{1}\n",
                                task.index, task.count));
}

/// Returns nothing if another sweep took the default folder while this one was planning.
std::optional<SweepResult> lead(const Experiment& experiment, SweepOptions options,
                                const Registry& registry, const jobs::QueueSettings& settings,
                                std::optional<jobs::RemoteRanks>& ranks) {
  std::optional<DefaultFolder> default_folder;
  if (options.out.empty()) options.out = default_folder.emplace(experiment).path();
  check_study_file(options.out);
  Planner planner(registry);
  Records records({options.out});
  Scheduler scheduler(experiment, planner, records, options.stop);
  if (default_folder && !default_folder->claim()) return std::nullopt;
  make_folder(options.out);
  records.refresh();
  announce(options, scheduler.describe_problems());
  if (default_folder)
    announce(options, fmt::format("The results go to {}\n", options.out.string()));

  std::unique_ptr<jobs::JobQueue> queue;
  if (ranks)
    queue = std::make_unique<jobs::MpiQueue>(*ranks, registry, planner, settings);
  else
    queue = std::make_unique<jobs::LocalQueue>(registry, planner, settings);
  SweepResult result = SweepLoop(experiment, options, scheduler, records).run(*queue);
  if (result.missing > 0 || result.interrupted) return result;

  const StudyOutcome outcome(scheduler, records);
  result.ranking = outcome.tables();
  result.winners = outcome.winners(planner);
  if (experiment.keep_models || options.keep_models)
    result.interrupted = !keep_models(outcome.winning_series(), result.winners, records,
                                      options.out / "models", *queue, options.stop);
  return result;
}

}  // namespace

Shard parse_shard(const std::string& text) {
  Shard shard;
  const char* end = text.data() + text.size();
  const auto [slash, first_error] = std::from_chars(text.data(), end, shard.index);
  const auto [rest, second_error] = std::from_chars(std::min(slash + 1, end), end, shard.count);
  if (first_error != std::errc() || second_error != std::errc() || *slash != '/' || rest != end ||
      shard.index >= shard.count)
    throw InputError(
        fmt::format("--shard must be I/N with I from 0 to N - 1, such as 0/5, not \"{}\"", text));
  return shard;
}

SweepResult run_sweep(const std::filesystem::path& path, const SweepOptions& given,
                      Registry registry) {
  SweepOptions options = given;
  const bool follows_launcher = options.follow_launcher && options.shard.count == 1;
  const std::unique_ptr<jobs::Link> link = follows_launcher ? jobs::join_launched_ranks() : nullptr;
  if (follows_launcher) take_launched_shard(options);

  jobs::QueueSettings settings{options.threads, options.worker_command, options.stall_seconds};
  if (settings.threads == 0)
    settings.threads = link ? std::min(link->cores(), default_threads()) : default_threads();
  if (link && link->rank() != 0) {
    if (options.observer) options.observer({});
    jobs::serve_rank_zero(*link, registry, settings, options.stop);
    return {.leader = false};
  }

  std::optional<jobs::RemoteRanks> ranks;
  if (link) ranks.emplace(*link);
  const Experiment experiment = read_experiment(path, registry, options.text);
  try {
    while (true)
      if (auto result = lead(experiment, options, registry, settings, ranks)) return *result;
  } catch (const PlanningStopped&) {
    return {.interrupted = true};
  }
}

}  // namespace brood
