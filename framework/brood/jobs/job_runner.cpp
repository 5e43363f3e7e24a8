#include "brood/jobs/job_runner.hpp"

#include <algorithm>
#include <cstdio>
#include <mutex>

#include "brood/model/model.hpp"
#include "brood/run/checkpoint.hpp"
#include "brood/store/study.hpp"

namespace brood::jobs {
namespace {

/// Every trial would say the same, such as that checkpoints cannot be written.
void warn_once(const std::string& message) {
  static std::once_flag warned;
  std::call_once(warned, [&] { std::fprintf(stderr, "brood: %s\n", message.c_str()); });
}

std::vector<std::filesystem::path> checkpoints_of_format_1(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> paths;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) try {
      if (read_checkpoint_header(entry.path()).format == 1) paths.push_back(entry.path());
    } catch (const InputError&) {  // not a checkpoint, or another process has just removed it
    }
  return paths;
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

RunOptions JobRunner::options_for(const Job& job) {
  RunOptions options{.threads = job.threads,
                     .checkpoint = job.checkpoint,
                     .checkpoint_seconds = job.checkpoint_seconds,
                     .stop = &signals_.halt,
                     .warn = warn_once};
  options.on_resume = [this](const std::filesystem::path&) { signals_.resuming = true; };
  options.observer = [this](const Progress& now) {
    signals_.fraction.store(now.fraction, std::memory_order_relaxed);
    signals_.resuming.store(false, std::memory_order_relaxed);
  };
  if (job.states.empty()) return options;
  options.earlier_checkpoints = {state_path(job.states, plan_.search_id(job.seed))};
  if (job.keep != Job::Keep::none) options.final_checkpoint = options.earlier_checkpoints.front();
  options.final_checkpoint_if_it_pays = job.keep == Job::Keep::cheap;
  if (!old_checkpoints_)
    old_checkpoints_ = checkpoints_of_format_1(options.checkpoint.parent_path());
  std::ranges::copy(*old_checkpoints_, std::back_inserter(options.earlier_checkpoints));
  return options;
}

JobResult JobRunner::run(const Job& job) {
  const Plan& planned = plan(job);
  const RunOptions options = options_for(job);
  signals_.started = true;
  Outcome outcome = brood::run(planned, job.seed, options);
  // The signal that halts a trial may also have ended a simulator that it started.
  if (outcome.interrupted || (signals_.halt && outcome.weights.empty()))
    return {JobResult::End::interrupted, job.trial};
  if (!job.model.empty() && !outcome.weights.empty())
    save_model(job.model, outcome.layout, outcome.weights, outcome.encoding, outcome.record);
  JobResult result = recorded(job, std::move(outcome.record));
  std::error_code absent;
  if (const auto bytes = std::filesystem::file_size(options.final_checkpoint, absent); !absent)
    result.kept_bytes = bytes;
  return result;
}

}  // namespace brood::jobs
