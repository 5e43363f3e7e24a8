#include "brood/sweep/winners.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "brood/store/collector.hpp"
#include "brood/store/leaderboard.hpp"

namespace brood::sweep {
namespace {

std::string file_name_part(std::string text) {
  constexpr std::size_t longest = 60;
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return text.substr(0, longest);
}

}  // namespace

StudyOutcome::StudyOutcome(Scheduler& scheduler, Records& records) : records_(records) {
  std::map<std::pair<std::string, std::string>, PlannedSeries*> by_name;
  std::map<std::uint32_t, std::string> problems;  // In the experiment's order.
  for (Tuning& tuning : scheduler.tunings())
    for (PlannedSeries& planned : tuning.series()) {
      // A winner's series on fresh seeds comes after, and replaces, the one that tuned it.
      by_name[{planned.series->problem, planned.series->label}] = &planned;
      problems[planned.space->problem_number()] = planned.series->problem;
    }
  const store::Results results = store::collect_briefly(scheduler.study(), records);
  for (const auto& [number, name] : problems) {
    const auto problem = std::ranges::find(results.problems, name, &store::ProblemResults::name);
    if (problem == results.problems.end()) continue;
    const store::Leaderboard board(*problem, results);
    tables_ += leaderboard_text(board);
    std::set<std::string> methods;
    for (const store::Entry& entry : board.entries) {
      if (!methods.insert(entry.configuration->method).second || entry.failed == entry.runs())
        continue;
      PlannedSeries* planned = by_name.at({name, entry.configuration->label});
      planned->standing(records, 0, entry.runs());  // Reads its scores.
      winning_series_.push_back(planned);
    }
  }
}

std::vector<Winner> StudyOutcome::winners(Planner& planner) const {
  std::vector<Winner> winners;
  for (const PlannedSeries* planned : winning_series_) {
    const Plan plan = planner.plan(planned->request());
    const Series& series = *planned->series;
    winners.push_back({series.problem, series.method, series.label, command_line(plan)});
  }
  return winners;
}

bool StudyOutcome::keep_models(const std::filesystem::path& folder, Dispatcher& dispatcher,
                               std::vector<Winner>& winners) const {
  std::vector<Job> jobs;
  const std::vector<const PlannedSeries*>& series = winning_series_;
  for (std::size_t i = 0; i < series.size(); ++i) {
    const PlannedSeries& planned = *series[i];
    const auto best = std::ranges::min_element(
        planned.scores, std::less(), [](const TrialScore& score) { return standing_of(score); });
    const std::string& trial = planned.series->trials[best - planned.scores.begin()];
    winners[i].model =
        folder / fmt::format("{}-{}-{}.model.json", file_name_part(winners[i].problem),
                             file_name_part(winners[i].method), trial);
    if (std::filesystem::exists(winners[i].model)) continue;
    Job job{.request = planned.request(), .seed = best->seed, .model = winners[i].model};
    // A run that the clock stopped has recorded how far it came.
    job.request["budget"] = records_.read(trial)["config"]["budget"];
    jobs.push_back(std::move(job));
  }
  const bool finished = dispatcher.run(
      jobs.size(), [&](std::size_t i) { return jobs[i]; }, [](const JobResult&) {});
  for (Winner& winner : winners)
    if (!std::filesystem::exists(winner.model)) winner.model.clear();
  return finished;
}

}  // namespace brood::sweep
