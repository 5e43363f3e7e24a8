#include "brood/sweep/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <unordered_set>
#include <utility>

#include "brood/jobs/dispatcher.hpp"
#include "brood/store/plain_text.hpp"
#include "brood/sweep/tuning/scheduler.hpp"
#include "brood/sweep/winners.hpp"
#include "brood/system/machine.hpp"

namespace brood {
namespace {

using namespace sweep;
namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

/// Runs the scheduler's trials round by round, and stores what comes of them.
class Rounds {
 public:
  Rounds(const Experiment& experiment, const SweepOptions& options, Scheduler& scheduler,
         Records& records)
      : experiment_(experiment), options_(options), scheduler_(scheduler), records_(records) {}

  SweepResult run(Dispatcher dispatcher) {
    dispatcher.tick = [&] { tick(dispatcher.crew.underway()); };
    SweepResult result;
    for (auto round = next_round(); !round.empty() && !result.interrupted; round = next_round()) {
      progress_.total = progress_.done + round.size() + undecided_share();
      dispatcher.tick();
      result.interrupted = !dispatcher.run(
          round.size(), [&](std::size_t i) { return job_for(round[i]); },
          [&](const JobResult& job) { store(job); });
    }
    records_.sync();
    // The last shard to write must have seen every other's records.
    do {
      decide();
      write_study(options_.out, scheduler_.study());
    } while (sharded() && records_.refresh());
    clear_checkpoints();
    count(result);
    return result;
  }

 private:
  bool sharded() const { return options_.shard.count > 1; }
  std::size_t undecided_share() const {
    return scheduler_.study().undecided_trials() / options_.shard.count;
  }
  bool owns(const PlannedTrial& trial) const {
    return trial.belongs_to(options_.shard) || (confirms_all_ && trial.planned->confirms);
  }
  bool settled(const std::string& trial) const {
    const TrialState state = records_.state(trial);
    return state == TrialState::ok ||
           (state == TrialState::failed && (!options_.retry_failed || retried_.contains(trial)));
  }
  void decide() {
    scheduler_.decide([this](const std::string& trial) { return settled(trial); });
  }

  std::vector<PlannedTrial> next_round() {
    if (sharded()) records_.refresh();
    decide();
    study_changed_ = true;
    // The shard that finishes the tuning is the only one sure to be there for the winners.
    const bool tuning = scheduler_.study().undecided_trials() > 0;
    if (rounds_ == 0) found_tuning_ = tuning && !experiment_.sampler.type->adaptive;
    if (rounds_++ == 1) confirms_all_ = found_tuning_ && !tuning;

    std::vector<PlannedTrial> round = scheduler_.trials();
    std::erase_if(round, [&](const PlannedTrial& trial) {
      return !owns(trial) || settled(trial.id()) || killed_.contains(trial.id());
    });
    return round;
  }

  Job job_for(const PlannedTrial& trial) const {
    return {.trial = trial.id(),
            .request = trial.planned->request(),
            .seed = trial.seed(),
            .names = trial.planned->series->names(),
            .checkpoint = checkpoint_path(options_.out, trial.id()),
            .checkpoint_seconds = options_.checkpoint_seconds};
  }

  void store(const JobResult& job) {
    if (job.end == JobResult::End::killed) {
      killed_.insert(job.trial);
      return;
    }
    records_.append(job.text);
    ++progress_.done;
    if (records_.state(job.trial) == TrialState::failed) {
      ++progress_.failed;
      retried_.insert(job.trial);
    }
    if (const fs::path checkpoint = checkpoint_path(options_.out, job.trial);
        fs::exists(checkpoint)) {
      records_.sync();
      fs::remove(checkpoint);
    }
  }

  void tick(double underway) {
    // A race has many rounds, and the whole study is written each time.
    if (study_changed_ && Clock::now() >= next_write_) {
      write_study(options_.out, scheduler_.study());
      study_changed_ = false;
      next_write_ = Clock::now() + std::chrono::seconds(2);
    }
    progress_.fraction =
        (static_cast<double>(progress_.done) + underway) / static_cast<double>(progress_.total);
    if (options_.observer) options_.observer(progress_);
  }

  /// Those that a killed process left of trials which have since finished, half-written ones too.
  void clear_checkpoints() const {
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(checkpoint_folder(options_.out), ignored)) {
      const std::string name = entry.path().filename();
      if (records_.state(name.substr(0, name.find('.'))) != TrialState::missing)
        fs::remove(entry.path(), ignored);
    }
  }

  void count(SweepResult& result) const {
    std::size_t stored = 0;
    result.missing = scheduler_.study().undecided_trials();
    for (const PlannedTrial& trial : scheduler_.trials()) {
      const TrialState state = records_.state(trial.id());
      result.missing += state == TrialState::missing ? 1 : 0;
      if (state == TrialState::missing || !owns(trial)) continue;
      ++stored;
      if (state != TrialState::failed) continue;
      ++result.failed;
      ++result.errors[records_.read(trial.id()).value("error", "")];
    }
    result.ran = progress_.done;
    result.reused = stored - std::min(stored, result.ran);
    result.killed = killed_.size();
    result.skipped = scheduler_.study().info.skipped;
  }

  const Experiment& experiment_;
  const SweepOptions& options_;
  Scheduler& scheduler_;
  Records& records_;

  SweepProgress progress_;
  std::unordered_set<std::string> retried_;
  std::unordered_set<std::string> killed_;
  std::size_t rounds_ = 0;
  bool found_tuning_ = false;
  bool confirms_all_ = false;
  bool study_changed_ = false;
  Clock::time_point next_write_;
};

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    throw Failure(fmt::format("{}: cannot make the folder: {}", folder.string(), error.message()));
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

SweepResult run_sweep(const fs::path& path, const SweepOptions& options, Registry registry) {
  const std::unique_ptr<Link> link = options.shard.count > 1 ? nullptr : join_launched_ranks();
  std::size_t threads = link ? std::min(link->cores(), default_threads()) : default_threads();
  if (options.threads > 0) threads = options.threads;
  if (link && link->rank() != 0) {
    serve_rank_zero(*link, registry, threads, options.stop);
    return {.leader = false};
  }

  Ranks ranks(link.get());
  const Experiment experiment = read_experiment(path, registry);
  Planner planner(registry);
  Records records({options.out});
  Scheduler scheduler(experiment, planner, records);
  if (options.announce) options.announce(scheduler.describe_problems());
  make_folder(options.out);
  ranks.start(experiment.plugins);
  Crew crew(registry, planner, threads);
  Dispatcher dispatcher{crew, ranks, options.stop};

  SweepResult result = Rounds(experiment, options, scheduler, records).run(dispatcher);
  if (result.missing > 0 || result.interrupted) return result;
  const StudyOutcome outcome(scheduler, records);
  result.ranking = outcome.tables();
  result.winners = outcome.winners(planner);
  if (experiment.keep_models || options.keep_models) {
    make_folder(options.out / "models");
    result.interrupted = !outcome.keep_models(options.out / "models", dispatcher, result.winners);
  }
  return result;
}

std::string SweepResult::summary() const {
  std::string text = ranking;
  for (const Winner& winner : winners) {
    if (&winner == winners.data() || (&winner - 1)->problem != winner.problem)
      text += fmt::format("Best on {}: {}\n  {}\n", winner.problem, winner.label, winner.command);
    if (!winner.model.empty())
      text += fmt::format("  Model of {}: {}\n", winner.label, winner.model);
  }
  if (!text.empty()) text += '\n';
  for (const std::string& pair : skipped) text += fmt::format("Skipped {}\n", pair);
  text += fmt::format("Trials: {} ran, {} reused, {} failed", ran, reused, failed);
  if (missing > 0) text += fmt::format("; {} of the study still missing", missing);
  return text + ".\n";
}

std::string SweepResult::warnings() const {
  std::string text = error_list(errors);
  if (killed > 0)
    text += fmt::format("Trials killed from outside, perhaps for want of memory: {}\n", killed);
  if (interrupted || killed > 0)
    text += "The sweep is unfinished; the same command continues it.\n";
  return text;
}

Json SweepResult::json() const {
  Json best = Json::array();
  for (const Winner& winner : winners)
    best.push_back({{"problem", winner.problem},
                    {"method", winner.method},
                    {"label", winner.label},
                    {"command", winner.command},
                    {"model", winner.model.empty() ? Json() : Json(winner.model)}});
  return {{"ran", ran},
          {"reused", reused},
          {"failed", failed},
          {"missing", missing},
          {"interrupted", interrupted},
          {"skipped", skipped},
          {"errors", errors},
          {"winners", best}};
}

}  // namespace brood
