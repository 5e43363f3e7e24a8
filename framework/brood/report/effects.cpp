#include "brood/report/effects.hpp"

#include <algorithm>

#include "brood/report/names.hpp"
#include "brood/report/wording.hpp"

namespace brood::report {
namespace {

using Group = Effect::Group;

std::vector<Group> groups_by_text(const Search& search, const std::string& setting) {
  std::map<std::string, std::vector<std::size_t>, NaturalOrder> members;
  for (std::size_t i = 0; i < search.tried.size(); ++i)
    if (search.tried[i]->varied.contains(setting))
      members[search.tried[i]->varied.at(setting).text].push_back(i);
  std::vector<Group> groups;
  groups.reserve(members.size());
  for (auto& [text, positions] : members) groups.push_back({text, std::move(positions)});
  return groups;
}

/// Joins neighbouring values into stretches that hold about as many configurations each.
std::vector<Group> stretches(const std::vector<Group>& groups, std::size_t configurations) {
  const std::size_t wanted = std::clamp<std::size_t>(configurations / 6, 2, 5);
  std::vector<Group> joined;
  std::string first;
  std::size_t taken = 0;
  for (const Group& group : groups) {
    if (taken * wanted >= joined.size() * configurations) {
      joined.emplace_back();
      first = group.name;
    }
    joined.back().name = first == group.name ? first : first + " to " + group.name;
    auto& members = joined.back().members;
    members.insert(members.end(), group.members.begin(), group.members.end());
    taken += group.members.size();
  }
  for (Group& group : joined) std::ranges::sort(group.members);
  return joined;
}

std::vector<Group> groups_of(const Search& search, const std::string& setting, bool alone) {
  const std::size_t most_values = alone ? 20 : 12;
  std::vector<Group> groups = groups_by_text(search, setting);
  const auto level = [&](const Group& group) -> const Level& {
    return search.tried[group.members[0]]->varied.at(setting);
  };
  if (!std::ranges::all_of(groups, [&](const Group& own) { return level(own).number.has_value(); }))
    return groups;
  std::ranges::sort(groups, {}, [&](const Group& group) { return level(group).number; });
  std::size_t configurations = 0;
  for (const Group& group : groups) configurations += group.members.size();
  // A value that each configuration has to itself would explain everything.
  const bool sampled = groups.size() > most_values ||
                       (!alone && groups.size() > 4 && configurations < 2 * groups.size());
  for (Group& group : groups) {
    const Level& own = level(group);
    group.name = sampled && own.number < 1 ? brief(own.number.value_or(0), 2) : level_text(own);
  }
  return sampled ? stretches(groups, configurations) : groups;
}

/// Some seeds are easier than others, and a race gives more of them to its better configurations.
std::vector<Standing> standings_on_shared_seeds(Effects& effects) {
  const auto& tried = effects.search->tried;
  std::map<std::uint64_t, std::size_t> uses;
  for (const Configuration* own : tried)
    for (const Trial& trial : own->trials) ++uses[trial.score.seed];
  const std::size_t seeds = uses.size();
  std::erase_if(uses, [&](const auto& seed) { return seed.second < tried.size(); });
  if (uses.size() < seeds) effects.shared_seeds = uses.size();
  std::vector<Standing> standings;
  for (const Configuration* own : tried) {
    std::vector<TrialScore> scores;
    for (const Trial& trial : own->trials)
      if (uses.empty() || uses.contains(trial.score.seed)) scores.push_back(trial.score);
    standings.push_back(standing_of(scores));
  }
  return standings;
}

void choose_response(const Analysis& analysis, const std::vector<Standing>& tried,
                     Effects& effects) {
  const auto solving = std::ranges::count_if(
      tried, [](const Standing& own) { return own.expected_evaluations != worst_cost; });
  Measure metric;
  double Standing::*cost = &Standing::train_loss;
  if (analysis.problem->validated) {
    metric = analysis.problem->headline.on(Part::validation);
    cost = &Standing::validation_cost;
  }
  effects.response_title = title_of(metric);
  effects.higher_is_better = metric.higher_is_better();
  if (!analysis.problem->validated && 2 * static_cast<std::size_t>(solving) > tried.size()) {
    cost = &Standing::expected_evaluations;
    effects.response_title = "expected evaluations to solve";
  }
  for (const Standing& own : tried) effects.responses.push_back(metric.flip(own.*cost));
}

std::vector<double> values_at(const std::vector<double>& values,
                              const std::vector<std::size_t>& positions) {
  std::vector<double> chosen;
  chosen.reserve(positions.size());
  for (const std::size_t position : positions) chosen.push_back(values[position]);
  return chosen;
}

}  // namespace

std::vector<double> Effects::responses_of(const std::vector<std::size_t>& members) const {
  return values_at(responses, members);
}

Effects effects_of(const Analysis& analysis, const Search& search) {
  Effects effects{&search};
  const std::vector<Standing> standings = standings_on_shared_seeds(effects);
  choose_response(analysis, standings, effects);
  std::set<std::string> settings;
  for (const Configuration* own : search.tried)
    for (const auto& [setting, level] : own->varied) settings.insert(setting);
  const std::vector<double> ranks = ranks_of(standings);
  for (const std::string& setting : settings) {
    Effect effect{setting, groups_of(search, setting, settings.size() == 1)};
    if (effect.groups.size() < 2) continue;
    std::vector<std::vector<double>> grouped_ranks;
    grouped_ranks.reserve(effect.groups.size());
    for (const Group& group : effect.groups)
      grouped_ranks.push_back(values_at(ranks, group.members));
    effect.importance = statistics::variance_explained(ranks, grouped_ranks);
    effects.settings.push_back(std::move(effect));
  }
  std::ranges::stable_sort(effects.settings, std::greater(), &Effect::importance);
  return effects;
}

}  // namespace brood::report
