#pragma once

#include <filesystem>
#include <vector>

#include "brood/jobs/job_queue.hpp"
#include "brood/sweep/sweep.hpp"
#include "brood/sweep/tuning/tuning.hpp"

namespace brood::sweep {

/// Saves in `folder` the model of each winner's best seed, and names it in Winner::model. It runs
/// that trial again, so that a sweep need store no other models. `series` has an entry for each
/// winner. Returns false if it was stopped.
bool keep_models(const std::vector<const PlannedSeries*>& series, std::vector<Winner>& winners,
                 Records& records, const std::filesystem::path& folder, jobs::JobQueue& queue,
                 const std::atomic<bool>* stop);

}  // namespace brood::sweep
