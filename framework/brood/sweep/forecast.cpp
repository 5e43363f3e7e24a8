#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "brood/jobs/local_queue.hpp"
#include "brood/statistics/summary.hpp"
#include "brood/store/plain_text.hpp"
#include "brood/sweep/folder.hpp"
#include "brood/sweep/sweep.hpp"
#include "brood/sweep/tuning/scheduler.hpp"
#include "brood/system/machine.hpp"

namespace brood {
namespace {

using namespace sweep;

constexpr std::size_t most_pilots = 24;
constexpr double pilot_seconds = 0.04;
constexpr double process_bytes = 20e6;
constexpr double full_record_bytes = 4000;

/// The seconds that a whole run would take at the pace of its pilot.
double extrapolate(const Plan& plan, const Json& pilot) {
  const Budget& budget = plan.budget;
  const double seconds = pilot["cpu_seconds"];
  if (pilot["seconds"] < pilot_seconds) return seconds;  // It came to its end.
  double whole = budget.seconds > 0 ? budget.seconds : std::numeric_limits<double>::infinity();
  const auto limit = [&](double allowed, double reached) {
    if (allowed > 0) whole = std::min(whole, seconds * allowed / std::max(reached, 1.0));
  };
  limit(budget.evaluations, pilot["evaluations"]);
  limit(static_cast<double>(plan.profile.counts_epochs ? budget.epochs : budget.generations),
        pilot["iterations"]);
  return whole;
}

std::string seeds_text(std::span<const std::uint64_t> seeds) {
  const auto gap = [](std::uint64_t a, std::uint64_t b) { return b != a + 1; };
  if (seeds.size() > 1 && std::ranges::adjacent_find(seeds, gap) == seeds.end())
    return fmt::format("{}-{}", seeds.front(), seeds.back());
  return fmt::format("{}", fmt::join(seeds, ","));
}

std::string listing(Scheduler& scheduler, const Records& records) {
  std::vector<std::vector<std::string>> rows{
      {"stage", "problem", "seeds", "to run", "configuration"}};
  for (Tuning& tuning : scheduler.tunings())
    for (const PlannedSeries& planned : tuning.series()) {
      const Series& series = *planned.series;
      const auto missing = std::ranges::count_if(series.trials, [&](const std::string& trial) {
        return records.state(trial) == TrialState::missing;
      });
      rows.push_back({series.stage == "main" ? "" : series.stage, series.problem,
                      seeds_text(std::span(*planned.seeds).first(series.trials.size())),
                      fmt::to_string(missing), series.label});
    }
  return aligned_table(rows, "lllrl");
}

/// Times the start of trials spread evenly over those to run.
void estimate(const std::vector<PlannedTrial>& trials, Planner& planner, jobs::JobQueue& queue,
              SweepForecast& forecast) {
  const std::size_t count = std::min(trials.size(), most_pilots);
  const auto to_run = static_cast<double>(forecast.trials - forecast.done);
  double largest = 0;
  std::vector<double> seconds;
  for (std::size_t i = 0; i < count; ++i) {
    const PlannedTrial& trial = trials[(2 * i + 1) * trials.size() / (2 * count)];
    jobs::Job job{.request = trial.planned->request(),
                  .seed = trial.seed(),
                  .names = trial.planned->series->names()};
    const Plan plan = planner.plan(job.request);
    largest = std::max(largest, plan.estimated_bytes());
    job.request["budget"] = plan.config["budget"];
    job.request["budget"]["seconds"] = pilot_seconds;
    const auto finish = [&](const jobs::JobResult& result) {
      if (result.end == jobs::JobResult::End::lost) throw Failure(result.notice);
      const Json pilot = Json::parse(result.text);
      if (pilot["status"] == "ok")
        seconds.push_back(extrapolate(plan, pilot));
      else
        forecast.errors.push_back(jobs::with_name(job, pilot["error"]));
    };
    jobs::run_jobs(queue, {.count = 1, .job = [&](std::size_t) { return job; }, .finish = finish});
  }
  if (!seconds.empty()) forecast.core_seconds = statistics::mean(seconds) * to_run;
  const double side_by_side = std::min(to_run, static_cast<double>(forecast.threads));
  forecast.memory_bytes = process_bytes + largest * side_by_side;
  forecast.disk_bytes = full_record_bytes * to_run + largest * side_by_side;  // With checkpoints.
}

}  // namespace

SweepForecast forecast_sweep(const std::filesystem::path& path, const SweepOptions& options,
                             Registry registry) {
  const Experiment experiment = read_experiment(path, registry, options.text);
  Planner planner(registry);
  std::vector<std::filesystem::path> folders{options.out};
  if (options.out.empty()) {
    const DefaultFolder folder(experiment);
    folders = {folder.path(), folder.earlier()};
  }
  Records records(folders);
  Scheduler scheduler(experiment, planner, records);
  if (options.announce) options.announce(scheduler.describe_problems());
  const auto settled = [&](const std::string& trial) {
    const TrialState state = records.state(trial);
    return state == TrialState::ok || (state == TrialState::failed && !options.retry_failed);
  };
  scheduler.decide(settled);

  std::vector<PlannedTrial> trials = scheduler.trials();
  std::erase_if(trials,
                [&](const PlannedTrial& trial) { return !trial.belongs_to(options.shard); });
  SweepForecast forecast{.listing = listing(scheduler, records),
                         .undecided = scheduler.study().undecided_trials() / options.shard.count,
                         .threads = options.threads > 0 ? options.threads : default_threads(),
                         .skipped = scheduler.study().info.skipped};
  forecast.trials = trials.size() + forecast.undecided;
  forecast.done =
      std::erase_if(trials, [&](const PlannedTrial& trial) { return settled(trial.id()); });
  jobs::LocalQueue queue(registry, planner, {1, options.worker_command, options.stall_seconds});
  estimate(trials, planner, queue, forecast);
  forecast.memory_bytes += bookkeeping_bytes(static_cast<double>(scheduler.study().series.size()),
                                             static_cast<double>(forecast.trials));
  return forecast;
}

std::string SweepForecast::summary() const {
  std::string text = listing + '\n';
  for (const std::string& pair : skipped) text += fmt::format("Skipped {}\n", pair);
  for (const std::string& error : errors) text += fmt::format("Failed at its start: {}\n", error);
  text += fmt::format("{} trials: {} done, {} to run", trials, done, trials - done);
  if (undecided > 0) text += fmt::format(", of which tuning will choose up to {}", undecided);
  if (trials == done) return text + ".\n";
  if (core_seconds == 0) return text + ".\nNo trial could be timed, so there is no estimate.\n";
  return text +
         fmt::format(
             ".\nEstimate: {:.3g} core-hours ({} on {} thread{}), {} of memory, {} of disk.\n",
             core_seconds / 3600, duration_text(core_seconds / static_cast<double>(threads)),
             threads, threads == 1 ? "" : "s", size_text(memory_bytes), size_text(disk_bytes));
}

Json SweepForecast::json() const {
  return {{"trials", trials},
          {"done", done},
          {"undecided", undecided},
          {"skipped", skipped},
          {"errors", errors},
          {"core_hours", core_seconds / 3600},
          {"memory_bytes", memory_bytes},
          {"disk_bytes", disk_bytes}};
}

}  // namespace brood
