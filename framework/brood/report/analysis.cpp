#include "brood/report/analysis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "brood/report/names.hpp"

namespace brood::report {
namespace {

std::vector<const Configuration*> in_stage(std::vector<const Configuration*> all, Stage stage) {
  std::erase_if(all, [&](const Configuration* own) { return own->stage != stage; });
  return all;
}

Search search_of(const Entry& best, const std::vector<const Configuration*>& all) {
  Search search{.method = best.configuration->method, .best = &best};
  search.tried = in_stage(all, Stage::tune);
  if (search.tried.empty()) search.tried = in_stage(all, Stage::main);
  if (search.tried.size() < 2) search.tried.clear();
  for (const Configuration* own : search.tried)
    for (const Trial& trial : own->trials) {
      ++search.trials;
      search.evaluations += trial.evaluations();
      search.cpu_seconds += trial.cpu_seconds;
    }
  return search;
}

}  // namespace

Analysis::Analysis(const ProblemResults& problem_results, const Results& results,
                   std::string own_slug)
    : Leaderboard(problem_results, results), slug(std::move(own_slug)) {
  std::vector<const Configuration*> shown;
  for (const Entry* entry : featured) shown.push_back(entry->configuration);
  const std::vector<std::string> names = short_names(shown);
  for (std::size_t i = 0; i < names.size(); ++i)
    entries[featured[i] - entries.data()].name = names[i];

  std::map<std::string, std::vector<const Configuration*>> methods;
  for (const Configuration& own : problem->configurations) methods[own.method].push_back(&own);
  for (const Entry& entry : entries)
    if (const auto method = methods.extract(entry.configuration->method))
      searches.push_back(search_of(entry, method.mapped()));
}

const Entry* Analysis::best_of(TrainerFamily trainers) const {
  for (const Entry* entry : featured)
    if (entry->configuration->family == trainers) return entry;
  return nullptr;
}

std::vector<std::vector<const Entry*>> Analysis::panels(std::size_t size) const {
  constexpr std::size_t most_panels = 3;
  std::vector<const Entry*> others = featured;
  std::erase(others, subject);
  std::stable_partition(others.begin(), others.end(), [&](const Entry* entry) {
    return std::ranges::count(searches, entry, &Search::best) > 0;
  });
  others.resize(std::min(others.size(), most_panels * (size - 1)));
  const std::size_t count = std::max<std::size_t>(1, (others.size() + size - 2) / (size - 1));
  const std::size_t each = (others.size() + count - 1) / count;
  std::vector<std::vector<const Entry*>> all(count, {subject});
  for (std::size_t i = 0; i < others.size(); ++i) all[i / each].push_back(others[i]);
  for (auto& panel : all) std::ranges::sort(panel);
  return all;
}

std::string Analysis::note_on_others(const std::vector<const Entry*>& drawn) const {
  std::vector<const Entry*> others = featured;
  std::erase_if(others, [&](const Entry* entry) { return std::ranges::count(drawn, entry) > 0; });
  std::vector<std::string> names = names_of(others);
  if (entries.size() > featured.size())
    names.push_back(counted(entries.size() - featured.size(), "other configuration") +
                    " of the same methods");
  return names.empty() ? "" : fmt::format(" Not drawn here: {}.", listing(names, names.size()));
}

std::string Analysis::note_on_guessing() const {
  if (!problem->guessing || problem->headline.name != "accuracy") return "";
  return fmt::format(" Always guessing the commonest class scores {}.",
                     rounded(*problem->guessing));
}

std::vector<Analysis> analyse(const Results& results) {
  std::vector<Analysis> analyses;
  analyses.reserve(results.problems.size());
  std::set<std::string> slugs;
  for (const ProblemResults& problem : results.problems)
    analyses.emplace_back(problem, results, unused_slug(problem.name, slugs));
  return analyses;
}

std::vector<std::string> names_of(const std::vector<const Entry*>& entries) {
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const Entry* entry : entries) names.push_back(entry->name);
  return names;
}

}  // namespace brood::report
