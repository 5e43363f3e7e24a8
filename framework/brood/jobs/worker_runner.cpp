#include "brood/jobs/worker_runner.hpp"

#include <chrono>

#include "brood/run/run.hpp"
#include "brood/system/activity_clock.hpp"

namespace brood::jobs {
namespace {

using Clock = std::chrono::steady_clock;

JobResult failed(const Job& job, const Plan& plan, const std::string& how,
                 const std::string& advice = "") {
  const std::string error = "the trial " + how + with_plugins(plan.plugins);
  JobResult result = recorded(job, failed_record(plan, job.seed, error));
  result.notice = with_name(job, error + advice);
  return result;
}

}  // namespace

void WorkerRunner::choose_worker(const Plan& plan) {
  // A worker keeps the data of every problem that it has run, and there is a worker for each core.
  constexpr double most_idle_bytes = 100e6;
  double idle_bytes = 0;
  if (!data_bytes_.contains(plan.problem_identity))
    for (const auto& [problem, bytes] : data_bytes_) idle_bytes += bytes;

  // Memory that one plugin has damaged must not spoil the trials of another.
  std::string plugins;
  for (const Origin& plugin : plan.plugins) plugins += plugin.hash;

  if (!worker_ || plugins != plugins_ || idle_bytes > most_idle_bytes) {
    WorkerManifest manifest = settings_.manifest;
    manifest.pipe_copies = planner_.files().pipe_copies();
    worker_.emplace(settings_.command, manifest);
    plugins_ = plugins;
    data_bytes_.clear();
  }
  data_bytes_[plan.problem_identity] =
      static_cast<double>(sizeof(double) * plan.facts.rows * plan.facts.inputs);
}

JobResult WorkerRunner::run(const Job& job, const Plan& plan) {
  choose_worker(plan);
  RunSignals& shared = worker_->signals();
  shared.started = false;
  shared.resuming = false;
  shared.fraction = 0;
  const InputWatch inputs(plan.sources);
  ActivityClock clock(worker_->id());
  Watchdog watchdog(plan, settings_.stall_seconds, settings_.pace_of(plan));
  std::optional<std::string> hang;
  std::optional<Clock::time_point> halted_at;

  const auto keep_waiting = [&] {
    signals_.fraction = shared.fraction.load();
    if (signals_.halt) shared.halt = true;
    if (shared.halt && !halted_at) halted_at = Clock::now();
    const double seconds = clock.lap();
    // Planning is not timed, since this process has come through the same planning.
    if (!shared.started) return !halted_at;
    hang = watchdog.advance(seconds, shared.heartbeat.exchange(false), shared.resuming);
    if (!halted_at) return !hang;
    return !watchdog.unresponsive() &&
           Clock::now() - *halted_at < std::chrono::duration<double>(grace_seconds);
  };
  const WorkerProcess::Reply reply = worker_->call(encode_message(job), keep_waiting);
  watchdog.advance(0, shared.heartbeat.exchange(false), shared.resuming);
  if (reply.value) return decode_result(*reply.value);

  const bool halted = signals_.halt || shared.halt;
  worker_.reset();
  if (halted) return {JobResult::End::interrupted, job.trial};
  if (const Sources::File* file = inputs.changed()) throw changed_sources({file->content->path()});
  if (!reply.exit)
    return failed(job, plan, hang.value_or("hung") + ",",
                  "; if it was only slow, give --stall-seconds and --retry-failed");
  if (reply.exit->killed_from_outside())
    return lost(job, "was killed from outside, perhaps for want of memory");
  return failed(job, plan, reply.exit->text());
}

}  // namespace brood::jobs
