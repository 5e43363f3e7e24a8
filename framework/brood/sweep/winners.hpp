#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "brood/jobs/dispatcher.hpp"
#include "brood/sweep/sweep.hpp"
#include "brood/sweep/tuning/scheduler.hpp"

namespace brood::sweep {

/// The outcome of a complete study: each problem's leaderboard, and each method's best on it.
class StudyOutcome {
 public:
  StudyOutcome(Scheduler& scheduler, Records& records);

  const std::string& tables() const { return tables_; }
  std::vector<Winner> winners(Planner& planner) const;
  /// Saves the model of each winner's best seed by running that trial again, so that a sweep stores
  /// no others. Takes winners() to name the files in. Returns false if it was stopped.
  bool keep_models(const std::filesystem::path& folder, Dispatcher& dispatcher,
                   std::vector<Winner>& winners) const;

 private:
  Records& records_;
  std::string tables_;
  std::vector<const PlannedSeries*> winning_series_;
};

}  // namespace brood::sweep
