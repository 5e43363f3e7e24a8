#pragma once

#include "brood/jobs/job.hpp"
#include "brood/plugins/worker.hpp"
#include "brood/run/run.hpp"

namespace brood::jobs {

/// Runs jobs on the calling thread, one after another.
class JobRunner {
 public:
  JobRunner(Planner& planner, RunSignals& signals) : planner_(planner), signals_(signals) {}

  /// The job's plan, valid until the next job's. Throws Failure if it gives another trial id, as it
  /// does if this process has read other bytes than the one that made the job.
  const Plan& plan(const Job& job);
  /// Throws what is no result of the trial's own; see result_of_exception().
  JobResult run(const Job& job);

 private:
  RunOptions options_for(const Job& job);

  Planner& planner_;
  RunSignals& signals_;
  Json request_;
  /// The unfinished trials that release 0.1 left in the folder, whose ids may have changed since.
  std::optional<std::vector<std::filesystem::path>> old_checkpoints_;
  Plan plan_;  ///< Of that request.
};

}  // namespace brood::jobs
