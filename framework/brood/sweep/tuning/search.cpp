#include "brood/sweep/tuning/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string_view>

#include "brood/run/account.hpp"
#include "brood/system/files.hpp"

namespace brood::sweep {
namespace {

/// The pairings of each contest.
std::vector<std::vector<Pairing>> pair_up(const Experiment& experiment) {
  constexpr std::size_t most_pairings = 100'000;
  const std::size_t problems = experiment.problems.size();
  const std::size_t methods = experiment.methods.size();
  if (problems * methods > most_pairings)
    throw experiment.error(1, fmt::format("{} problems by {} trainers are more than {} pairs",
                                          problems, methods, most_pairings));
  std::vector<std::vector<Pairing>> groups(methods * (experiment.across_problems ? 1 : problems));
  for (std::uint32_t problem = 0; problem < problems; ++problem)
    for (std::uint32_t method = 0; method < methods; ++method)
      groups[(problem * methods + method) % groups.size()].emplace_back(experiment, problem,
                                                                        method);
  return groups;
}

void require_same_axes(const Experiment& experiment, const std::vector<Pairing>& group) {
  Json first;
  group.front().space().describe(first);
  for (const Pairing& pairing : group) {
    Json ranges;
    pairing.space().describe(ranges);
    if (ranges != first || pairing.space().size() != group.front().space().size())
      throw experiment.error(
          pairing.problem().space.line,
          "one winner across problems needs the same axes on each; move this "
          "problem's lists and ranges of networks or budgets to the [[trainer]]");
  }
}

void require_within_limit(const Experiment& experiment,
                          const std::vector<std::vector<Pairing>>& groups) {
  const bool grid = experiment.sampler.name == "grid";
  double trials = 0;
  const Space* largest = &groups.front().front().space();
  for (const std::vector<Pairing>& group : groups) {
    const Space& space = group.front().space();
    if (space.size() > largest->size()) largest = &space;
    const double tried =
        grid ? space.size()
             : std::min(space.size(), static_cast<double>(experiment.sampler.samples));
    trials += group.size() * (tried * experiment.seeds.size() + experiment.confirm_seeds.size());
  }
  if (trials <= most_trials) return;
  throw experiment.error(
      largest->line,
      fmt::format("this {} has {:.15g} trials, and the limit is {}; {}", grid ? "grid" : "study",
                  trials, most_trials,
                  grid ? "try a part of it with sampler = { name = \"sobol\", samples = 256 }, or "
                         "with the sampler random or race"
                       : "ask for fewer samples or seeds"));
}

std::string study_id(const Experiment& experiment, const Study& study) {
  std::string content = hash_bytes(experiment.text);
  for (const Series& series : study.series) content += series.identity;
  return hash_bytes(content);
}

}  // namespace

Search::Search(const Experiment& experiment, Planner& planner, Records& records)
    : venue_{experiment, planner, records} {
  StudyInfo& info = venue_.study.info;
  info = {.file_name = experiment.path.filename(),
          .text = experiment.text,
          .sampler = experiment.sampler.name,
          .ranges = Json::object()};
  std::vector<std::vector<Pairing>> groups = pair_up(experiment);
  require_within_limit(experiment, groups);
  for (std::vector<Pairing>& group : groups) {
    require_same_axes(experiment, group);
    const std::string& method = group.front().method().title;
    group.front().space().describe(*info.ranges.emplace(method, Json::object()).first);
    contests_.emplace_back(venue_, std::move(group));
  }
  if (venue_.study.series.empty())
    throw experiment.error(experiment.methods.front().space.line,
                           "no trainer suits any problem: " + info.skipped.at(0));
  venue_.study.id = study_id(experiment, venue_.study);
  count_undecided();
}

void Search::count_undecided() {
  venue_.study.undecided.clear();
  for (const Contest& contest : contests_) venue_.study.undecided.push_back(contest.undecided());
}

void Search::decide(const std::function<bool(const std::string&)>& settled) {
  const auto complete = [&](const Arm& arm) {
    return std::ranges::all_of(arm.series->trials, settled);
  };
  for (Contest& contest : contests_)
    while (std::ranges::all_of(contest.arms(), complete) && contest.advance()) continue;
  count_undecided();
}

std::string Search::describe_problems() const {
  std::string text;
  for (const auto& [number, problem] : venue_.problems) text += description_of(*problem);
  return text;
}

std::vector<Trial> Search::trials() {
  const Experiment& experiment = venue_.experiment;
  std::vector<Trial> trials;
  std::unordered_set<std::string_view> seen;
  std::size_t next_lot = 0;
  for (std::size_t number = 0; number < contests_.size(); ++number) {
    Contest& contest = contests_[number];
    std::size_t confirm_lot = number * contest.pairings().size() * experiment.confirm_seeds.size();
    for (const Arm& arm : contest.arms())
      for (std::size_t index = 0; index < arm.series->trials.size(); ++index) {
        // A race needs all its results to go on, so it is one lot.
        std::size_t lot = number;
        if (experiment.sampler.name != "race")
          lot = arm.series->stage == "confirm" ? confirm_lot++ : next_lot++;
        const Trial trial{&arm, index, lot};
        if (seen.insert(trial.id()).second) trials.push_back(trial);
      }
  }
  return trials;
}

}  // namespace brood::sweep
