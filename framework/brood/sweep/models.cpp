#include "brood/sweep/models.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "brood/sweep/folder.hpp"
#include "brood/system/files.hpp"

namespace brood::sweep {
namespace {

std::string file_name_part(std::string text) {
  constexpr std::size_t longest = 60;
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return text.substr(0, longest);
}

std::size_t best_seed(const PlannedSeries& planned) {
  const auto standing = [](const TrialScore& score) { return standing_of(score); };
  return std::ranges::min_element(planned.scores, std::less(), standing) - planned.scores.begin();
}

}  // namespace

bool keep_models(const std::vector<const PlannedSeries*>& series, std::vector<Winner>& winners,
                 Records& records, const std::filesystem::path& folder, jobs::JobQueue& queue,
                 const std::atomic<bool>* stop) {
  make_folder(folder);
  std::vector<jobs::Job> missing;
  for (std::size_t i = 0; i < series.size(); ++i) {
    const PlannedSeries& planned = *series[i];
    const std::size_t best = best_seed(planned);
    const std::string& trial = planned.series->trials[best];
    winners[i].model =
        folder / fmt::format("{}-{}-{}.model.json", file_name_part(winners[i].problem),
                             file_name_part(winners[i].method), trial);
    if (std::filesystem::exists(winners[i].model)) continue;
    jobs::Job& job = missing.emplace_back(jobs::Job{
        .request = planned.request(), .seed = (*planned.seeds)[best], .model = winners[i].model});
    const Json config = records.read(trial)["config"];
    // A run that the clock stopped has recorded how far it came.
    job.request["budget"] = config["budget"];
    // With these, the planner refuses data or code that has changed since the trial ran.
    if (config.contains("sources")) job.request["sources"] = config["sources"];
  }
  const bool finished = jobs::run_jobs(queue, {.count = missing.size(),
                                               .job = [&](std::size_t i) { return missing[i]; },
                                               .finish = [](const jobs::JobResult&) {},
                                               .stop = stop});
  for (Winner& winner : winners) {
    if (std::filesystem::exists(winner.model))
      remove_partial_writes(winner.model);
    else
      winner.model.clear();
  }
  return finished;
}

}  // namespace brood::sweep
