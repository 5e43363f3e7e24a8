#pragma once

#include <string>
#include <vector>

#include "brood/sweep/sweep.hpp"
#include "brood/sweep/tuning/scheduler.hpp"

namespace brood::sweep {

/// The outcome of a complete study: each problem's leaderboard, and each method's best on it.
class StudyOutcome {
 public:
  StudyOutcome(Scheduler& scheduler, Records& records);

  const std::string& tables() const { return tables_; }
  std::vector<Winner> winners(Planner& planner) const;
  /// One for each of winners().
  const std::vector<const PlannedSeries*>& winning_series() const { return winning_series_; }

 private:
  std::string tables_;
  std::vector<const PlannedSeries*> winning_series_;
};

}  // namespace brood::sweep
