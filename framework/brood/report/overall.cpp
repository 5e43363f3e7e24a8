#include "brood/report/overall.hpp"

#include <algorithm>
#include <numeric>

#include "brood/report/names.hpp"
#include "brood/statistics/comparison.hpp"

namespace brood::report {
namespace {

using Key = std::string Configuration::*;
using Problems = std::vector<const Analysis*>;

constexpr std::size_t most_labels = 20;
constexpr std::size_t most_variants = 40;

/// The finest grouping that is short and means the same on every problem.
Key grouping(const std::vector<Analysis>& analyses) {
  bool tuned = false;
  std::map<std::string, std::size_t> labels;
  std::set<std::string> variants;
  std::set<std::string> methods;
  for (const Analysis& analysis : analyses)
    for (const Entry& entry : analysis.entries) {
      const Configuration& own = *entry.configuration;
      tuned = tuned || entry.dropped || own.stage == Stage::confirm;
      ++labels[own.label];
      variants.insert(own.variant);
      methods.insert(own.method);
    }
  if (tuned) return &Configuration::method;
  if (labels.size() <= most_labels || variants.size() == 1) return &Configuration::label;
  return variants.size() <= most_variants || methods.size() == 1 ? &Configuration::variant
                                                                 : &Configuration::method;
}

std::vector<Contender> contenders_of(const std::vector<Analysis>& analyses, Key key) {
  std::vector<Contender> all;
  std::map<std::string, std::size_t> places;
  for (const Analysis& analysis : analyses)
    for (const Entry& entry : analysis.entries) {
      const std::string& label = entry.configuration->*key;
      const auto [place, is_new] = places.try_emplace(label, all.size());
      if (is_new) all.push_back({label, abridged(label, 40)});
      all[place->second].entries[&analysis].push_back(&entry);
      all[place->second].focus |= analysis.family.has_focus() && entry.configuration->focus;
    }
  return all;
}

/// Ranks need every contender on every problem, so this drops either the contenders or the problems
/// that have gaps, whichever keeps more.
void close_gaps(std::vector<Contender*>& rows, Problems& problems,
                std::vector<std::string>& dropped) {
  const auto row_has_gap = [&](const Contender* row) {
    return std::ranges::any_of(problems, [&](auto* own) { return !row->entries.contains(own); });
  };
  const auto problem_has_gap = [&](const Analysis* own) {
    return std::ranges::any_of(rows, [&](auto* row) { return !row->entries.contains(own); });
  };
  const auto cells = [](std::size_t down, std::size_t across) {
    return down < 2 || across < 2 ? 0 : down * across;
  };
  const std::size_t whole_rows = rows.size() - std::ranges::count_if(rows, row_has_gap);
  const std::size_t whole_problems =
      problems.size() - std::ranges::count_if(problems, problem_has_gap);
  if (cells(whole_rows, problems.size()) > cells(rows.size(), whole_problems)) {
    for (const Contender* row : rows)
      if (row_has_gap(row)) dropped.push_back(row->label);
    std::erase_if(rows, row_has_gap);
  } else {
    for (const Analysis* own : problems)
      if (problem_has_gap(own)) dropped.push_back(own->problem->name);
    std::erase_if(problems, problem_has_gap);
  }
}

bool can_hold_out(const std::vector<const Entry*>& entries) {
  return entries.size() == 1 || (!entries.back()->dropped && entries.front()->runs() > 1);
}

/// The best of many settings is lucky on the seeds that chose it, in its test scores too. So every
/// other seed chooses the setting whose runs on the remaining seeds count, and the other way round.
Configuration held_out_runs(const std::vector<const Entry*>& entries) {
  Configuration runs;
  const auto take = [&](const Entry* entry, std::size_t first, std::size_t step) {
    const std::vector<Trial>& trials = entry->configuration->trials;
    for (std::size_t i = first; i < trials.size(); i += step)
      runs.trials.push_back({trials[i].score, trials[i].headline});
  };
  if (entries.size() == 1 || !can_hold_out(entries)) {
    take(entries.front(), 0, 1);
    return runs;
  }
  for (const std::size_t half : {0, 1}) {
    const auto standing = [&](const Entry* entry) {
      std::vector<TrialScore> scores;
      for (std::size_t i = half; i < entry->runs(); i += 2)
        scores.push_back(entry->configuration->trials[i].score);
      // The order of `entries` has seen every seed, so it must not break a tie.
      return std::pair(standing_of(scores), entry->configuration->number);
    };
    take(std::ranges::min(entries, std::less(), standing), 1 - half, 2);
  }
  return runs;
}

/// By test score. With training rows alone, by the rule that ranks such a problem.
std::vector<double> ranks_on(const Analysis& analysis, const std::vector<Contender*>& rows) {
  std::vector<Standing> standings;
  std::vector<double> costs;
  for (const Contender* row : rows) {
    const Configuration runs = held_out_runs(row->entries.at(&analysis));
    standings.push_back(standing_of(column(runs, &Trial::score)));
    costs.push_back(analysis.reported.flip(
        typical_score(analysis.reported, scores_of(*analysis.problem, runs))));
  }
  costs = statistics::merge_ties(costs, analysis.problem->precision_of(analysis.reported));
  if (analysis.reported.part == Part::test) return statistics::ranks(costs);
  for (std::size_t i = 0; i < rows.size(); ++i) standings[i].train_loss = costs[i];
  return ranks_of(standings);
}

}  // namespace

const Entry* Contender::best_on(const Analysis& analysis) const {
  const auto found = entries.find(&analysis);
  if (found == entries.end()) return nullptr;
  const bool has_subject = std::ranges::count(found->second, analysis.subject) > 0;
  return has_subject ? analysis.subject : found->second.front();
}

Overall::Overall(const std::vector<Analysis>& analyses) {
  const Key key = grouping(analyses);
  noun = key == &Configuration::label ? "configuration" : "method";
  contenders = contenders_of(analyses, key);
  rank(analyses);
  if (key != &Configuration::label) return;
  std::vector<const Configuration*> configurations;
  configurations.reserve(shown.size());
  for (const Contender* own : shown)
    configurations.push_back(own->entries.begin()->second.front()->configuration);
  const std::vector<std::string> names = short_names(configurations);
  for (std::size_t i = 0; i < names.size(); ++i)
    contenders[shown[i] - contenders.data()].name = names[i];
}

void Overall::rank(const std::vector<Analysis>& analyses) {
  Problems ranked;
  for (const Analysis& analysis : analyses) {
    if (supports_claims(*analysis.problem))
      ranked.push_back(&analysis);
    else
      left_out.push_back(analysis.problem->name);
  }
  std::vector<Contender*> rows;
  for (Contender& own : contenders) rows.push_back(&own);
  close_gaps(rows, ranked, left_out);

  std::map<std::string, std::vector<double>> sums;
  for (const Analysis* analysis : ranked) {
    std::vector<double>& sum =
        sums.try_emplace(analysis->problem->source, rows.size()).first->second;
    std::ranges::transform(sum, ranks_on(*analysis, rows), sum.begin(), std::plus());
    for (const Contender* row : rows)
      testable = testable && can_hold_out(row->entries.at(analysis));
  }
  std::vector<std::vector<double>> blocks;
  if (rows.size() > 1 && sums.size() > 1) {
    for (const auto& [source, sum] : sums) blocks.push_back(sum);
    problems = blocks.size();
    friedman = statistics::friedman(blocks);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i]->mean_rank = friedman.mean_ranks[i];
      for (const auto& block : blocks)
        rows[i]->firsts += block[i] == std::ranges::min(block) ? 1 : 0;
    }
    // The columns of the blocks follow the contenders into their new order.
    std::vector<std::size_t> order(rows.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return friedman.mean_ranks[i]; });
    for (auto& block : blocks)
      std::ranges::transform(order, block.begin(), [old = block](std::size_t i) { return old[i]; });
    std::ranges::stable_sort(contenders, {}, [](const Contender& own) {
      return own.ranked() ? own.mean_rank : worst_cost;
    });
  }

  std::set<std::string> methods;
  const std::size_t most = noun == "method" ? most_variants : most_labels;
  for (const Contender& own : contenders) {
    const Configuration& first = *own.entries.begin()->second.front()->configuration;
    const bool is_new = methods.insert(first.method + (own.focus ? "+" : "-")).second;
    if (is_new || shown.size() < most) shown.push_back(&own);
  }
  if (!blocks.empty() && testable) compare(blocks);
}

void Overall::compare(const std::vector<std::vector<double>>& blocks) {
  std::vector<bool> focus;
  for (const Contender& own : contenders)
    if (own.ranked()) focus.push_back(own.focus);
  family = TestFamily(focus);
  std::vector<std::size_t> tested;
  for (const Contender* own : shown)
    if (own->ranked()) tested.push_back(own - contenders.data());
  std::vector<double> p_values;
  for (const auto& [i, j] : family.pairs_among(tested)) {
    comparisons.push_back({&contenders[i], &contenders[j], statistics::wins_of(blocks, i, j)});
    p_values.push_back(comparisons.back().wins.p_value());
  }
  const std::vector<double> adjusted = statistics::holm(p_values, family.size());
  for (std::size_t i = 0; i < comparisons.size(); ++i) {
    OverallComparison& own = comparisons[i];
    own.p_adjusted = adjusted[i];
    if (problems < pairs_needed(family.size())) own.verdict = Verdict::too_few_runs;
    if (own.p_adjusted < significance)
      own.verdict = own.wins.wins > own.wins.losses ? Verdict::better : Verdict::worse;
  }
}

Verdict Overall::verdict(const Contender& one, const Contender& other) const {
  for (const OverallComparison& own : comparisons) {
    if (own.a == &one && own.b == &other) return own.verdict;
    if (own.b == &one && own.a == &other) return reversed(own.verdict);
  }
  return Verdict::untested;
}

}  // namespace brood::report
