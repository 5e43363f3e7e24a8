#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "brood/jobs/dispatcher.hpp"
#include "brood/sweep/sweep.hpp"
#include "brood/sweep/tuning/scheduler.hpp"

namespace brood::sweep {

/// The outcome of a complete study: on each problem, the configurations of its last stage that had
/// every seed, the best first.
class Podium {
 public:
  Podium(const Experiment& experiment, Scheduler& scheduler, Records& records);

  std::string tables() const;
  std::vector<Winner> winners(Planner& planner) const;
  /// Saves the model of each winner's best seed by running that trial again, so that a sweep stores
  /// no others. Takes winners() to name the files in. Returns false if it was stopped.
  bool keep_models(const std::filesystem::path& folder, Dispatcher& dispatcher,
                   std::vector<Winner>& winners) const;

 private:
  struct Place {
    const PlannedSeries* planned;
    Standing standing;
    bool leads_method = false;
  };

  std::string table(const std::vector<Place>& places) const;
  std::vector<const PlannedSeries*> winning_series() const;

  Records& records_;
  std::vector<std::vector<Place>> problems_;
};

}  // namespace brood::sweep
