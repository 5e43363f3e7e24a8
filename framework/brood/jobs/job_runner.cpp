#include "brood/jobs/job_runner.hpp"

#include <cstdio>
#include <mutex>

#include "brood/model/model.hpp"
#include "brood/run/run.hpp"

namespace brood::jobs {
namespace {

/// Every trial would say the same, such as that checkpoints cannot be written.
void warn_once(const std::string& message) {
  static std::once_flag warned;
  std::call_once(warned, [&] { std::fprintf(stderr, "brood: %s\n", message.c_str()); });
}

Failure different_sources(const Plan& plan) {
  std::vector<std::string> suspects;
  for (const Sources::File& file : plan.sources.files) suspects.push_back(file.content->path());
  for (const Origin& plugin : plan.plugins) suspects.push_back(plugin.path);
  if (suspects.empty()) suspects.emplace_back("brood itself");
  return changed_sources(suspects);
}

}  // namespace

const Plan& JobRunner::plan(const Job& job) {
  if (job.request != request_) {
    plan_ = planner_.plan(job.request);
    request_ = job.request;
  }
  if (!job.trial.empty() && plan_.trial_id(job.seed) != job.trial) throw different_sources(plan_);
  return plan_;
}

JobResult JobRunner::run(const Job& job) {
  const Plan& planned = plan(job);
  signals_.started = true;
  Outcome outcome =
      brood::run(planned, job.seed,
                 {.threads = job.threads,
                  .checkpoint = job.checkpoint,
                  .checkpoint_seconds = job.checkpoint_seconds,
                  .stop = &signals_.halt,
                  .observer = [this](const Progress& now) { signals_.fraction = now.fraction; },
                  .warn = warn_once});
  // The signal that halts a trial may also have ended a simulator that it started.
  if (outcome.interrupted || (signals_.halt && outcome.weights.empty()))
    return {JobResult::End::interrupted, job.trial};
  if (!job.model.empty() && !outcome.weights.empty())
    save_model(job.model, outcome.layout, outcome.weights, outcome.encoding, outcome.record);
  return recorded(job, std::move(outcome.record));
}

}  // namespace brood::jobs
