#include "brood/run/run.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <chrono>
#include <ctime>

#include "brood/core/error.hpp"
#include "brood/run/examiner.hpp"
#include "brood/run/meter.hpp"
#include "brood/run/trial_files.hpp"
#include "brood/system/files.hpp"
#include "brood/system/machine.hpp"

namespace brood {
namespace {

/// Seconds on one of the system's clocks, which go on from where a checkpoint left them.
class Stopwatch {
 public:
  explicit Stopwatch(clockid_t clock) : clock_(clock), origin_(now()) {}
  double seconds() const { return now() - origin_; }
  void archive(Archive& archive) {
    double elapsed = seconds();
    archive(elapsed);
    origin_ = now() - elapsed;
  }

 private:
  double now() const {
    timespec time{};
    clock_gettime(clock_, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  }
  clockid_t clock_;
  double origin_;
};

/// Whole counts are written without a fraction.
Json count_json(double count) {
  return count == std::floor(count) ? Json(static_cast<std::int64_t>(count)) : Json(count);
}

Json score_json(const Score& score) {
  Json json{{"loss", score.loss}};
  if (score.accuracy) json["accuracy"] = *score.accuracy;
  if (score.guessing) json["guessing"] = *score.guessing;
  if (score.r2) json["r2"] = *score.r2;
  if (score.mean_return) json["return"] = *score.mean_return;
  if (!score.objective_name.empty()) {
    json["objective"] = score.objective_name;
    json[score.objective_name] = score.objective;
  }
  return json;
}

/// One trial in progress.
class Trial {
 public:
  Trial(const Plan& plan, std::uint64_t seed, const RunOptions& options)
      : plan_(plan),
        options_(options),
        task_(plan.problem->open(plan.network, seed)),
        meter_(*task_, plan.facts, plan.network, plan.budget.evaluations, options.threads),
        trainer_(plan.registry->make<Trainer>(plan.trainer, meter_.facts())),
        session_{meter_, *plan.registry, seed},
        examiner_(*task_),
        wall_(CLOCK_MONOTONIC),
        cpu_(options.threads == 1 ? CLOCK_THREAD_CPUTIME_ID : CLOCK_PROCESS_CPUTIME_ID) {}

  /// Makes the first model, or takes up a saved state.
  void start(const std::string& saved) {
    trainer_->start(session_);
    if (saved.empty()) return look();
    Archive restoring(saved);
    archive(restoring);
  }

  /// Trains until the run is over (true) or a checkpoint is due (false).
  bool advance() {
    const bool saves = !options_.checkpoint.empty();
    const double save_at = wall_.seconds() + options_.checkpoint_seconds;
    while (!over_) {
      if (stop_requested()) return false;
      const double before = meter_.spent();
      ++session_.iteration;
      trainer_->step(session_);
      if (meter_.spent() == before && plan_.budget.generations + plan_.budget.epochs == 0)
        throw Failure(trainer_->title +
                      ": a step spent no evaluations, so the run would never end");
      look();
      if (saves && !over_ && wall_.seconds() >= save_at) return false;
    }
    return true;
  }

  bool stop_requested() const { return options_.stop != nullptr && options_.stop->load(); }

  void archive(Archive& archive) {
    archive(session_.iteration);
    wall_.archive(archive);
    cpu_.archive(archive);
    meter_.archive(archive);
    examiner_.archive(archive);
    trainer_->archive(archive);
  }

  /// What even a failed trial knows.
  void record_effort(Json& record) const {
    record["evaluations"] = count_json(meter_.spent());
    record["iterations"] = session_.iteration;
    record["seconds"] = wall_.seconds();
    record["cpu_seconds"] = cpu_.seconds();
    record["solvable"] = task_->criterion().has_value();
    record["curve"] = examiner_.curve();
    if (const std::string summary = task_->summary(); !summary.empty())
      record["data"] = parse_json(summary, "the dataset's summary");
  }

  void record_model(Outcome& outcome) const {
    outcome.layout = task_->layout();
    outcome.weights = examiner_.best();
    outcome.encoding = task_->encoding();
    Json scores;
    for (const auto& [split, name] : {std::pair(Split::train, "train"),
                                      {Split::validation, "validation"},
                                      {Split::test, "test"}})
      scores[name] = task_->has(split) ? score_json(task_->score(outcome.weights, split)) : Json();

    Json& record = outcome.record;
    record.update(scores);
    record["status"] = "ok";
    record.erase("error");
    if (const auto solved_at = examiner_.solved_at()) record["solved_at"] = count_json(*solved_at);
    record["fingerprint"] = hash_bytes({reinterpret_cast<const char*>(outcome.weights.data()),
                                        outcome.weights.size() * sizeof(float)});
    if (plan_.budget.seconds > 0) {  // the config must repeat the run on any machine
      record["config"]["budget"].erase("seconds");
      record["config"]["budget"]["evaluations"] = count_json(meter_.spent());
    }
  }

 private:
  /// After each iteration: shows the model to the examiner, and decides whether the run is over.
  void look() {
    const Budget& budget = plan_.budget;
    const double spent = meter_.spent();
    const std::size_t iterations = budget.generations + budget.epochs;  // a plan has one at most
    const double seconds = budget.seconds > 0 ? wall_.seconds() : 0;
    const bool out_of_time = budget.seconds > 0 && seconds >= budget.seconds;
    over_ =
        out_of_time || meter_.exhausted() || (iterations > 0 && session_.iteration >= iterations);

    bool examined = over_ || examiner_.due(spent);
    if (examined)
      examiner_.examine(*trainer_, spent, cpu_.seconds());
    else
      examiner_.glance(*trainer_, spent);
    if (examiner_.solved_at() && (budget.stop_when_solved || task_->criterion()->ends_run)) {
      if (!examined) examiner_.examine(*trainer_, spent, cpu_.seconds());
      over_ = examined = true;
    }

    if (!examined || !options_.observer) return;
    const auto share = [](double used, double limit) { return limit > 0 ? used / limit : 0; };
    const double fraction =
        std::max({share(spent, budget.evaluations), share(seconds, budget.seconds),
                  share(static_cast<double>(session_.iteration), static_cast<double>(iterations))});
    options_.observer({spent, session_.iteration, over_ ? 1 : fraction, examiner_.best_loss()});
  }

  const Plan& plan_;
  const RunOptions& options_;
  std::shared_ptr<Task> task_;
  Meter meter_;
  std::unique_ptr<Trainer> trainer_;
  Session session_;
  Examiner examiner_;
  Stopwatch wall_;
  Stopwatch cpu_;
  bool over_ = false;
};

Outcome run_here(const Plan& plan, std::uint64_t seed, const RunOptions& options) {
  Outcome outcome{.record = failed_record(plan, seed, "")};
  outcome.record["environment"]["threads"] = options.threads;
  TrialFiles files(plan, seed, options);

  // What the trial throws fails the trial; what the checkpoint file throws is the caller's.
  std::optional<Trial> trial;
  const auto attempt = [&](const auto& work) {
    try {
      work();
      return true;
    } catch (const std::exception& error) {
      outcome.record["error"] = error.what();
      if (trial) trial->record_effort(outcome.record);
      return false;
    }
  };

  std::string state = files.restore();
  outcome.resumed = !state.empty();
  const bool started =
      attempt([&] { trial.emplace(plan, seed, options).start(std::exchange(state, {})); });
  for (bool over = false; started && attempt([&] { over = trial->advance(); });) {
    if (over) {
      trial->record_effort(outcome.record);
      attempt([&] { trial->record_model(outcome); });
      break;
    }
    if (!options.checkpoint.empty()) {
      Archive saving;
      if (!attempt([&] { trial->archive(saving); })) break;
      files.save(saving.bytes());
    }
    if (trial->stop_requested()) return {.interrupted = true, .resumed = outcome.resumed};
  }
  files.finish(outcome.record);
  return outcome;
}

}  // namespace

Outcome run(const Plan& plan, std::uint64_t seed, const RunOptions& options) {
  if (options.threads == 1) return run_here(plan, seed, options);
  std::optional<tbb::global_control> more_than_the_cores;
  if (options.threads > static_cast<std::size_t>(tbb::info::default_concurrency()))
    more_than_the_cores.emplace(tbb::global_control::max_allowed_parallelism, options.threads);
  return tbb::task_arena(static_cast<int>(options.threads)).execute([&] {
    return run_here(plan, seed, options);
  });
}

Json failed_record(const Plan& plan, std::uint64_t seed, const std::string& error) {
  Json record{{"format", record_format},
              {"status", "failed"},
              {"error", error},
              {"seed", seed},
              {"solvable", false}};
  record["family"] = name_of(plan.family);
  record["user_code"] = plan.sources.user_code;
  record["config"] = plan.config;
  record["config"]["seed"] = seed;
  for (const char* key : {"evaluations", "iterations", "seconds", "cpu_seconds"}) record[key] = 0;
  for (const char* key : {"solved_at", "fingerprint", "data", "train", "validation", "test"})
    record[key] = nullptr;
  for (const char* key : {"evaluations", "cpu_seconds", "loss", "diversity", "success"})
    record["curve"][key] = Json::array();
  record["environment"] = {
      {"version", version()}, {"cpu", cpu_name()}, {"simd", current_simd()}, {"threads", 1}};
  return record;
}

}  // namespace brood
