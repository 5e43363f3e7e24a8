#include "brood/sweep/tuning/scheduler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "brood/run/describe.hpp"
#include "brood/store/plain_text.hpp"
#include "brood/sweep/experiment/toml.hpp"
#include "brood/system/files.hpp"
#include "brood/system/machine.hpp"

namespace brood::sweep {
namespace {

/// The search spaces of one tuning.
using Group = std::vector<SearchSpace>;

void require_few_pairs(const Experiment& experiment) {
  constexpr std::size_t most_pairs = 100'000;
  const std::size_t problems = experiment.problems.size();
  const std::size_t methods = experiment.methods.size();
  if (problems * methods > most_pairs)
    throw experiment.error(1, fmt::format("{} problems by {} trainers are more than {} pairs",
                                          problems, methods, most_pairs));
  try {
    ExpansionLimit limit;
    for (const Method& method : experiment.methods) limit.count(method.space, problems);
    for (const StudyProblem& problem : experiment.problems) limit.count(*problem.defaults, methods);
  } catch (const LineError& error) {
    throw InputError(experiment.path.string() + ":" + error.what());
  }
}

std::vector<Group> group_spaces(const Experiment& experiment) {
  require_few_pairs(experiment);
  const std::size_t problems = experiment.problems.size();
  const std::size_t methods = experiment.methods.size();
  std::vector<Group> groups(methods * (experiment.across_problems ? 1 : problems));
  for (std::uint32_t problem = 0; problem < problems; ++problem)
    for (std::uint32_t method = 0; method < methods; ++method)
      groups[(problem * methods + method) % groups.size()].emplace_back(experiment, problem,
                                                                        method);
  return groups;
}

void require_same_axes(const Experiment& experiment, const Group& group) {
  if (group.size() == 1) return;
  Json first;
  group.front().space().describe(first);
  for (const SearchSpace& member : group) {
    Json ranges;
    member.space().describe(ranges);
    if (ranges != first || member.space().size() != group.front().space().size())
      throw experiment.error(
          member.problem().space->line,
          "one winner across problems needs the same axes on each; move this "
          "problem's lists and ranges of networks or budgets to the [[trainer]]");
  }
}

void require_within_limits(const Experiment& experiment, const std::vector<Group>& groups) {
  double configurations = 0;
  double trials = 0;
  const Space* largest = &groups.front().front().space();
  for (const Group& group : groups) {
    const Space& space = group.front().space();
    if (space.size() > largest->size()) largest = &space;
    const double tried = experiment.sampler.configurations(space);
    configurations += group.size() * tried;
    trials += group.size() * (tried * experiment.seeds.size() + experiment.confirm_seeds.size());
  }
  const bool grid = experiment.sampler.type->exhaustive;
  const auto refusal = [&](const std::string& limit) {
    return experiment.error(
        largest->line,
        fmt::format("this {} has {:.15g} trials, and {}; {}", grid ? "grid" : "study", trials,
                    limit,
                    grid ? "try a part of it with sampler = { name = \"sobol\", samples = 256 }, "
                           "or with the sampler random or race"
                         : "ask for fewer samples or seeds"));
  };
  if (trials > most_trials) throw refusal(fmt::format("the limit is {}", most_trials));
  const double bytes = bookkeeping_bytes(configurations, trials);
  if (bytes > usable_memory())
    throw refusal(fmt::format("listing them takes {} of the {} of memory that brood may use",
                              size_text(bytes), size_text(usable_memory())));
}

std::string study_id(const Experiment& experiment, const Study& study) {
  std::string content = hash_bytes(experiment.text);
  for (const Series& series : study.series) content += series.identity;
  return hash_bytes(content);
}

}  // namespace

Scheduler::Scheduler(const Experiment& experiment, Planner& planner, Records& records,
                     const std::atomic<bool>* stop)
    : context_{experiment, planner, records, stop} {
  StudyInfo& info = context_.study.info;
  info = {.file_name = experiment.path.filename(),
          .text = experiment.text,
          .sampler = experiment.sampler.type->name,
          .ranges = Json::object()};
  std::vector<Group> groups = group_spaces(experiment);
  require_within_limits(experiment, groups);
  for (Group& group : groups) {
    require_same_axes(experiment, group);
    const std::string& method = group.front().method().title;
    group.front().space().describe(*info.ranges.emplace(method, Json::object()).first);
    tunings_.emplace_back(context_, std::move(group));
  }
  if (context_.study.series.empty())
    throw experiment.error(experiment.methods.front().space.line,
                           "no trainer suits any problem: " + info.skipped.at(0));
  context_.study.id = study_id(experiment, context_.study);
  context_.stop = nullptr;  // Later rounds are short, and must be listed whole.
  count_undecided();
}

void Scheduler::count_undecided() {
  context_.study.undecided.clear();
  for (const Tuning& tuning : tunings_) context_.study.undecided.push_back(tuning.undecided());
}

void Scheduler::decide(const std::function<bool(const std::string&)>& settled) {
  const auto complete = [&](const PlannedSeries& planned) {
    return std::ranges::all_of(planned.series->trials, settled);
  };
  for (Tuning& tuning : tunings_)
    while (std::ranges::all_of(tuning.series(), complete) && tuning.advance()) continue;
  count_undecided();
}

std::string Scheduler::describe_problems() const {
  std::string text;
  for (const auto& [number, problem] : context_.problems) text += brood::describe(*problem);
  return text;
}

std::vector<PlannedTrial> Scheduler::trials() {
  const Experiment& experiment = context_.experiment;
  std::vector<PlannedTrial> trials;
  std::unordered_set<std::string_view> seen;
  std::size_t next_key = 0;
  for (std::size_t number = 0; number < tunings_.size(); ++number) {
    Tuning& tuning = tunings_[number];
    std::size_t confirm_key = number * tuning.problem_count() * experiment.confirm_seeds.size();
    for (const PlannedSeries& planned : tuning.series())
      for (std::size_t index = 0; index < planned.series->trials.size(); ++index) {
        // An adaptive sampler needs all its results to go on, so one shard runs the whole tuning.
        std::size_t key = number;
        if (!experiment.sampler.type->adaptive) key = planned.confirms ? confirm_key++ : next_key++;
        const PlannedTrial trial{&planned, index, key};
        if (seen.insert(trial.id()).second) trials.push_back(trial);
      }
  }
  return trials;
}

}  // namespace brood::sweep
