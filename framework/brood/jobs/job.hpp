#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "brood/run/plan.hpp"

namespace brood::sweep {

/// All that another thread, process or machine needs to run a trial.
struct Job {
  std::string trial{};  ///< Empty for a run whose record is not to be stored.
  Json request{};
  std::uint64_t seed = 0;
  Json names = Json::object();  ///< Keys to add to the record.
  std::size_t threads = 1;
  std::string checkpoint{};
  double checkpoint_seconds = 60;
  std::string model{};  ///< If not empty, where to save the model.
};

struct JobResult {
  enum class End {
    recorded,     ///< `text` is a record_line(), whether the trial went well or not.
    interrupted,  ///< The trial has saved a checkpoint.
    killed,       ///< Its process was, from outside. That says nothing about the trial.
    failure,      ///< The sweep cannot go on, for the reason in `text`.
    bad_input     ///< Likewise, with an InputError.
  };

  End end = End::interrupted;
  std::string trial{};
  std::string text{};
};

// As messages between processes.
std::string encode(const Job& job);
std::string encode(const JobResult& result);
Job decode_job(const std::string& message);
JobResult decode_result(const std::string& message);

/// What passes between a running trial and the sweep, even if they are in different processes.
struct Signals {
  std::atomic<bool> halt = false;
  std::atomic<double> fraction = 0;  ///< Of the trial's budget.
};

/// Runs jobs on the calling thread, one after another.
class JobRunner {
 public:
  JobRunner(Planner& planner, Signals& signals) : planner_(planner), signals_(signals) {}

  /// Never throws.
  JobResult run(const Job& job);
  /// The failed record of a job whose process ended as `how` says.
  JobResult blame(const Job& job, const std::string& how);
  /// The hashes of the job's plugins.
  std::string plugins_of(const Job& job);

 private:
  const Plan& plan(const Job& job);

  Planner& planner_;
  Signals& signals_;
  Json request_;
  Plan plan_;  ///< Of that request.
};

}  // namespace brood::sweep
