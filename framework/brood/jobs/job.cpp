#include "brood/jobs/job.hpp"

#include <fmt/format.h>

#include "brood/core/error.hpp"
#include "brood/model/model.hpp"
#include "brood/run/run.hpp"
#include "brood/store/records.hpp"

namespace brood::sweep {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Job, trial, request, seed, names, threads, checkpoint,
                                   checkpoint_seconds, model)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobResult, end, trial, text)

namespace {

using End = JobResult::End;

/// CBOR, because a path need not be UTF-8.
std::string binary(const Json& json) {
  std::string bytes;
  Json::to_cbor(json, bytes);
  return bytes;
}

JobResult recorded(const Job& job, Json record) {
  record.update(job.names);
  record["trial"] = job.trial;
  return {End::recorded, job.trial, record_line(std::move(record))};
}

}  // namespace

std::string encode(const Job& job) { return binary(job); }
std::string encode(const JobResult& result) { return binary(result); }
Job decode_job(const std::string& message) { return Json::from_cbor(message).get<Job>(); }
JobResult decode_result(const std::string& message) {
  return Json::from_cbor(message).get<JobResult>();
}

const Plan& JobRunner::plan(const Job& job) {
  if (job.request != request_) {
    plan_ = planner_.plan(job.request);
    request_ = job.request;
  }
  return plan_;
}

JobResult JobRunner::run(const Job& job) {
  if (signals_.halt) return {End::interrupted, job.trial};
  try {
    if (!job.trial.empty() && plan(job).trial_id(job.seed) != job.trial)
      throw Failure("the ranks see different data files, plugins or versions of brood");
    Outcome outcome =
        brood::run(plan(job), job.seed,
                   {.threads = job.threads,
                    .checkpoint = job.checkpoint,
                    .checkpoint_seconds = job.checkpoint_seconds,
                    .stop = &signals_.halt,
                    .observer = [this](const Progress& now) { signals_.fraction = now.fraction; }});
    if (outcome.interrupted) return {End::interrupted, job.trial};
    if (!job.model.empty() && !outcome.weights.empty())
      save_model(job.model, outcome.layout, outcome.weights, outcome.encoding, outcome.record);
    return recorded(job, std::move(outcome.record));
  } catch (const InputError& error) {
    return {End::bad_input, job.trial, error.what()};
  } catch (const std::exception& error) {
    return {End::failure, job.trial, error.what()};
  }
}

JobResult JobRunner::blame(const Job& job, const std::string& how) {
  std::string error = "the trial " + how;
  for (const Origin& plugin : plan(job).plugins)
    error += fmt::format("{} {}", &plugin == plan_.plugins.data() ? " with the plugin" : " or",
                         std::filesystem::path(plugin.path).filename().string());
  return recorded(job, failed_record(plan_, job.seed, error));
}

std::string JobRunner::plugins_of(const Job& job) {
  std::string hashes;
  for (const Origin& plugin : plan(job).plugins) hashes += plugin.hash;
  return hashes;
}

}  // namespace brood::sweep
