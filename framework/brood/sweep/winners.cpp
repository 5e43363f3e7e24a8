#include "brood/sweep/winners.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "brood/statistics/summary.hpp"
#include "brood/store/plain_text.hpp"

namespace brood::sweep {
namespace {

/// The interquartile mean, as in ranking; empty if it does not apply or too many trials failed.
std::string typical(const std::vector<Json>& records, const Metric& metric) {
  std::vector<double> values;
  values.reserve(records.size());
  for (const Json& record : records) values.push_back(metric.of(record));
  const double value = statistics::interquartile_mean(values);
  return std::isfinite(value) ? fmt::format("{:#.4g}", value) : "";
}

std::vector<std::string> cells(const std::vector<Json>& records, const std::string& measure,
                               const Standing& standing) {
  std::size_t solved = 0;
  std::size_t failed = 0;
  bool solvable = false;
  double seconds = 0;
  for (const Json& record : records) {
    const TrialScore score = score_of(record);
    solved += score.solved() ? 1 : 0;
    failed += score.failed ? 1 : 0;
    solvable = solvable || record["solvable"] == true;
    if (!score.failed) seconds += record["cpu_seconds"].get<double>();
  }
  const std::size_t count = records.size();
  const bool held_out = standing.validation_cost != worst_cost;
  return {typical(records, {"validation", measure}),
          typical(records, {"test", measure}),
          solvable ? fmt::format("{}/{}", solved, count) : "",
          solved > 0 ? fmt::format("{:.0f}", standing.expected_evaluations) : "",
          held_out || measure == "loss" ? "" : typical(records, {"train", measure}),
          held_out ? "" : typical(records, {"train", "loss"}),
          failed < count ? duration_text(seconds / static_cast<double>(count - failed)) : "",
          failed > 0 ? fmt::to_string(failed) : ""};
}

std::string file_name_part(std::string text) {
  constexpr std::size_t longest = 60;
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return text.substr(0, longest);
}

}  // namespace

Podium::Podium(const Experiment& experiment, Scheduler& scheduler, Records& records)
    : records_(records), problems_(experiment.problems.size()) {
  const auto& seeds =
      experiment.confirm_seeds.empty() ? experiment.seeds : experiment.confirm_seeds;
  for (Tuning& tuning : scheduler.tunings())
    for (PlannedSeries& planned : tuning.series())
      if (planned.seeds == &seeds && planned.series->trials.size() == seeds.size())
        problems_[planned.space->problem_number()].push_back(
            {&planned, planned.standing(records, 0, seeds.size())});
  for (std::vector<Place>& places : problems_) {
    std::ranges::stable_sort(places, std::less(), &Place::standing);
    std::set<const SearchSpace*> seen;
    for (Place& place : places) place.leads_method = seen.insert(place.planned->space).second;
  }
}

std::string Podium::table(const std::vector<Place>& places) const {
  constexpr std::size_t top = 10;
  std::string measure;
  std::vector<std::vector<std::string>> rows(1);
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (i >= top && !places[i].leads_method) continue;
    const Series& series = *places[i].planned->series;
    std::vector<Json> records;
    for (const std::string& trial : series.trials) {
      records.push_back(records_.read_brief(trial));
      if (measure.empty() && records.back()["status"] == "ok")
        measure = headline_metric(records.back()).name;
    }
    std::vector<std::string> row = cells(records, measure, places[i].standing);
    row.insert(row.begin(), fmt::to_string(i + 1));
    row.push_back(series.label);
    rows.push_back(std::move(row));
  }
  rows[0] = {"rank",           "validation " + measure, "test " + measure, "solved",
             "evals to solve", "train " + measure,      "train loss",      "CPU each",
             "failed",         "configuration"};

  const Series& best = *places.front().planned->series;
  const bool confirmed = best.stage == "confirm";
  std::string text =
      fmt::format("{}: {} {}{} on {} {}seed{}", best.problem, places.size(),
                  confirmed ? "winner" : (best.stage == "tune" ? "finalist" : "configuration"),
                  places.size() == 1 ? "" : "s", best.trials.size(), confirmed ? "fresh " : "",
                  best.trials.size() == 1 ? "" : "s");
  if (rows.size() <= places.size())
    text += fmt::format(" (the first {} and each method's best)", top);
  return text + '\n' + aligned_table(rows, "rrrrrrrrrl") + '\n';
}

std::string Podium::tables() const {
  std::string text;
  for (const std::vector<Place>& places : problems_)
    if (!places.empty()) text += table(places);
  return text;
}

std::vector<const PlannedSeries*> Podium::winning_series() const {
  std::vector<const PlannedSeries*> series;
  for (const std::vector<Place>& places : problems_)
    for (const Place& place : places)
      if (place.leads_method && place.standing.failed_share < 1) series.push_back(place.planned);
  return series;
}

std::vector<Winner> Podium::winners(Planner& planner) const {
  std::vector<Winner> winners;
  for (const PlannedSeries* planned : winning_series()) {
    const Plan plan = planner.plan(planned->request());
    const Series& series = *planned->series;
    winners.push_back({series.problem, series.method, series.label, command_line(plan)});
  }
  return winners;
}

bool Podium::keep_models(const std::filesystem::path& folder, Dispatcher& dispatcher,
                         std::vector<Winner>& winners) const {
  std::vector<Job> jobs;
  const std::vector<const PlannedSeries*> series = winning_series();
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
