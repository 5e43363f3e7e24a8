#include "brood/store/leaderboard.hpp"

#include <algorithm>
#include <numeric>

#include "brood/statistics/comparison.hpp"

namespace brood::store {
namespace {

/// A method is ranked by its latest stage: what was chosen on some seeds looks too good on them.
std::vector<Entry> contenders(const ProblemResults& problem, const Results& results) {
  std::map<std::string, std::size_t> most_runs;
  std::set<std::string> past_tuning;
  for (const Configuration& own : problem.configurations) {
    most_runs[own.method] = std::max(most_runs[own.method], own.trials.size());
    if (own.stage != Stage::tune) past_tuning.insert(own.method);
  }
  std::vector<Entry> entries;
  for (const Configuration& own : problem.configurations) {
    if (own.stage == Stage::tune && past_tuning.contains(own.method)) continue;
    // A mean over the first few seeds cannot be set against one over all of them.
    entries.emplace_back(entry_of(problem, own)).dropped =
        results.has_race() && own.stage == Stage::tune && own.trials.size() < most_runs[own.method];
  }
  return entries;
}

/// With the scores that only rounding tells apart made equal.
std::vector<Standing> standings_of(const ProblemResults& problem,
                                   const std::vector<Entry>& entries) {
  std::vector<Standing> standings;
  standings.reserve(entries.size());
  for (const Entry& entry : entries) standings.push_back(entry.configuration->standing);
  for (const auto& [cost, measure] : {std::pair(&Standing::validation_cost, problem.headline),
                                      {&Standing::validation_loss, {}},
                                      {&Standing::train_loss, {}}}) {
    std::vector<double> costs(standings.size());
    std::ranges::transform(standings, costs.begin(), cost);
    costs = statistics::merge_ties(costs, problem.precision_of(measure));
    for (std::size_t i = 0; i < costs.size(); ++i) standings[i].*cost = costs[i];
  }
  return standings;
}

std::vector<Entry> ranked(const ProblemResults& problem, std::vector<Entry> entries) {
  const std::vector<Standing> standings = standings_of(problem, entries);
  const auto key = [&](std::size_t i) { return std::pair(entries[i].dropped, standings[i]); };
  std::vector<std::size_t> order(entries.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::less(), key);
  std::vector<Entry> sorted;
  for (std::size_t place = 0; place < order.size(); ++place) {
    const bool ties = place > 0 && key(order[place - 1]) == key(order[place]);
    const std::size_t rank = ties ? sorted.back().rank : place + 1;
    sorted.emplace_back(entries[order[place]]).rank = rank;
  }
  return sorted;
}

/// Positions in `entries`, ascending.
std::vector<std::size_t> to_feature(const std::vector<Entry>& entries, std::size_t subject) {
  constexpr std::size_t most_for_all = 20;
  constexpr std::size_t most_variants = 40;
  std::set<std::size_t> chosen{0, subject};
  const auto add_best_of_each = [&](auto group, std::size_t most) {
    std::set<std::string> seen;
    for (std::size_t i = 0; i < entries.size() && chosen.size() < most; ++i)
      if (seen.insert(entries[i].configuration->*group).second) chosen.insert(i);
  };
  add_best_of_each(&Configuration::method, entries.size());
  add_best_of_each(&Configuration::variant, most_variants);
  const bool all = entries.size() <= most_for_all;
  for (std::size_t i = 0; i < entries.size() && (all || chosen.size() < most_for_all / 2); ++i)
    if (all || !entries[i].dropped) chosen.insert(i);
  return {chosen.begin(), chosen.end()};
}

Verdict verdict_of(const Comparison& comparison, std::size_t family) {
  if (comparison.p_adjusted < significance)
    return comparison.favours_a ? Verdict::better : Verdict::worse;
  if (comparison.tie) return Verdict::tie;
  const bool reachable = comparison.least_p_value * static_cast<double>(family) < significance;
  return reachable ? Verdict::inconclusive : Verdict::too_few_runs;
}

}  // namespace

Entry entry_of(const ProblemResults& problem, const Configuration& configuration) {
  Entry entry{.configuration = &configuration, .name = configuration.label};
  entry.typical.value = typical_score(reported_measure(problem), scores_of(problem, configuration));
  if (problem.solvable) entry.solving_time = median_solving_time(configuration);
  for (const Trial& trial : configuration.trials) {
    entry.solved += trial.score.solved() ? 1 : 0;
    entry.failed += trial.score.failed ? 1 : 0;
  }
  entry.evaluations = statistics::median(column(configuration, &Trial::evaluations));
  entry.cpu_seconds = statistics::median(column(configuration, &Trial::cpu_seconds));
  return entry;
}

const char* name_of(Verdict verdict) {
  constexpr std::array names{"", "better", "worse", "tie", "inconclusive", "too few seeds"};
  return names[static_cast<std::size_t>(verdict)];
}

Verdict reversed(Verdict verdict) {
  if (verdict == Verdict::better) return Verdict::worse;
  return verdict == Verdict::worse ? Verdict::better : verdict;
}

Leaderboard::Leaderboard(const ProblemResults& problem_results, const Results& results)
    : problem(&problem_results),
      reported(reported_measure(problem_results)),
      entries(ranked(problem_results, contenders(problem_results, results))) {
  // Unsolved runs all tie, so a test of speed says little unless most of the leader's are solved.
  tests_speed = reported.part == Part::train && 2 * leader().solved >= leader().runs();
  std::vector<bool> focus;
  focus.reserve(entries.size());
  for (const Entry& entry : entries) focus.push_back(entry.configuration->focus);
  family = TestFamily(focus);
  const std::size_t first = family.has_focus() ? std::ranges::find(focus, true) - focus.begin() : 0;
  subject = &entries[first];
  for (const std::size_t i : to_feature(entries, first)) {
    entries[i].typical = typical_estimate(*problem, *entries[i].configuration);
    featured.push_back(&entries[i]);
  }
  if (supports_claims(*problem)) compare();
}

void Leaderboard::compare() {
  // Beyond this, only the featured are tested. The correction is still for the whole family.
  constexpr std::size_t most_tests = 1000;
  std::vector<std::size_t> tested(entries.size());
  std::iota(tested.begin(), tested.end(), 0);
  if (family.size() > most_tests)
    std::erase_if(
        tested, [&](std::size_t i) { return !std::ranges::binary_search(featured, &entries[i]); });
  std::vector<double> p_values;
  for (const auto& [i, j] : family.pairs_among(tested)) {
    const Entry& a = entries[i];
    const Entry& b = entries[j];
    const bool by_speed = tests_speed && 2 * (a.solved + b.solved) >= std::min(a.runs(), b.runs());
    places_[{&a, &b}] = comparisons.size();
    comparisons.push_back(
        {test_pair(*problem, *a.configuration, *b.configuration, by_speed), &a, &b});
    p_values.push_back(comparisons.back().p_value);
  }
  const std::vector<double> adjusted = statistics::holm(p_values, family.size());
  for (std::size_t i = 0; i < comparisons.size(); ++i) {
    comparisons[i].p_adjusted = adjusted[i];
    comparisons[i].verdict = verdict_of(comparisons[i], family.size());
  }
}

Estimate Leaderboard::estimate(const Entry& entry) const {
  if (std::ranges::binary_search(featured, &entry)) return entry.typical;
  return typical_estimate(*problem, *entry.configuration);
}

const Comparison* Leaderboard::comparison(const Entry* one, const Entry* other) const {
  const auto found = places_.find(std::minmax(one, other, std::less()));
  return found == places_.end() ? nullptr : &comparisons[found->second];
}

Verdict Leaderboard::verdict(const Entry* one, const Entry* other) const {
  const Comparison* found = comparison(one, other);
  if (found == nullptr) return Verdict::untested;
  return found->a == one ? found->verdict : reversed(found->verdict);
}

std::map<Verdict, std::vector<const Entry*>> Leaderboard::rivals_of(const Entry* one) const {
  std::map<Verdict, std::vector<const Entry*>> rivals;
  for (const Entry& other : entries)
    if (const Verdict own = verdict(one, &other); own != Verdict::untested)
      rivals[own].push_back(&other);
  return rivals;
}

std::string Leaderboard::tested_title(bool by_speed) const {
  return by_speed ? "evaluations to solve" : title_of(reported);
}

std::string title_of(const Measure& measure) {
  std::string name = measure.name == "r2" ? "R²" : measure.name == "f1" ? "F1" : measure.name;
  std::ranges::replace(name, '_', ' ');
  return (measure.part == Part::train ? "training" : name_of(measure.part)) + (" " + name);
}

}  // namespace brood::store
