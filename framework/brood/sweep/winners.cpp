#include "brood/sweep/winners.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "brood/store/collector.hpp"
#include "brood/store/leaderboard.hpp"

namespace brood::sweep {

StudyOutcome::StudyOutcome(Scheduler& scheduler, Records& records) {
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

}  // namespace brood::sweep
