#include "brood/report/tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "brood/report/names.hpp"
#include "brood/report/wording.hpp"

namespace brood::report {
namespace {

Cell count_cell(std::size_t count) {
  return {grouped(static_cast<double>(count)), static_cast<double>(count)};
}

Cell number_cell(double value) { return {rounded(value), value}; }
Cell time_cell(double seconds) { return {duration(seconds), seconds}; }
Cell p_cell(double p_value) { return {p_value_text(p_value), p_value}; }

Cell estimate_cell(const Estimate& estimate) {
  const auto [low, high] = estimate.interval;
  const int digits = digits_to_show(low, high);
  const auto end = [&](double value) {
    return std::isfinite(value) ? rounded(value, digits) : value < 0 ? "-∞" : "∞";
  };
  if (!std::isfinite(estimate.value) || std::isnan(low)) return number_cell(estimate.value);
  return {end(estimate.value), estimate.value, fmt::format("[{}, {}]", end(low), end(high))};
}

/// An infinite score is a result, unless it stands for failed runs.
Cell score_cell(const Analysis& analysis, const Entry& entry) {
  const Estimate score = analysis.estimate(entry);
  if (std::isfinite(score.value) || (entry.failed > 0 && analysis.reported.flip(score.value) > 0))
    return estimate_cell(score);
  return {score.value < 0 ? "-∞" : "∞", score.value};
}

Cell verdict_cell(Verdict verdict, const char* too_few) {
  Cell cell = verdict == Verdict::better         ? "A is better"
              : verdict == Verdict::worse        ? "B is better"
              : verdict == Verdict::too_few_runs ? too_few
                                                 : name_of(verdict);
  cell.strong = verdict == Verdict::better || verdict == Verdict::worse;
  return cell;
}

Cell share_cell(std::size_t count, std::size_t runs) {
  return {fmt::format("{}/{}", count, runs),
          static_cast<double>(count) / static_cast<double>(runs)};
}

/// The columns that apply to the problem, each with its heading.
std::vector<std::pair<std::string, Cell>> ranking_row(const Analysis& analysis, const Entry& entry,
                                                      const std::string& name, bool any_failed) {
  const ProblemResults& problem = *analysis.problem;
  const Configuration& own = *entry.configuration;
  std::vector<std::pair<std::string, Cell>> row = {{"Rank", count_cell(entry.rank)},
                                                   {"Configuration", name}};
  row.back().second.strong = entry.rank == 1;
  if (entry.dropped) row.back().second.note = "dropped early";
  if (problem.validated && supports_claims(problem))
    row.emplace_back("Validation",
                     number_cell(problem.headline.flip(own.standing.validation_cost)));
  row.emplace_back(capitalised(title_of(analysis.reported)), score_cell(analysis, entry));
  if (analysis.reported != problem.headline)
    row.emplace_back(capitalised(problem.headline.name == "r2" ? "R²" : problem.headline.name),
                     number_cell(typical_score(problem.headline, column(own, &Trial::headline))));
  if (problem.solvable) {
    row.emplace_back("Solved", share_cell(entry.solved, entry.runs()));
    row.emplace_back("Median cost", estimate_cell(entry.solving_time));
    row.emplace_back("Expected cost", number_cell(own.standing.expected_evaluations));
  } else {
    row.emplace_back("Seeds", count_cell(entry.runs()));
  }
  if (any_failed) row.emplace_back("Failed", count_cell(entry.failed));
  row.emplace_back("CPU time", time_cell(entry.cpu_seconds));
  return row;
}

void fill_ranking(Table& table, const Analysis& analysis,
                  const std::vector<const Entry*>& entries) {
  const bool any_failed =
      std::ranges::any_of(entries, [](const Entry* entry) { return entry->failed > 0; });
  for (const Entry* entry : entries) {
    table.columns.clear();
    auto& cells = table.rows.emplace_back();
    const std::string& name = table.folded ? entry->configuration->label : entry->name;
    for (auto& [heading, cell] : ranking_row(analysis, *entry, name, any_failed)) {
      table.columns.push_back(heading);
      cells.push_back(std::move(cell));
    }
  }
}

std::string settings_text(const Settings& settings) {
  std::string text;
  for (const auto& [key, level] : settings)
    text += fmt::format("{}{}={}", text.empty() ? "" : ", ", key, level.text);
  return text.empty() ? no_value : text;
}

Cell overview_cell(const Analysis& analysis, const Entry* entry) {
  if (entry == nullptr) return {"not run", NAN};
  Cell cell =
      analysis.tests_speed ? estimate_cell(entry->solving_time) : score_cell(analysis, *entry);
  if (cell.text == no_value && analysis.tests_speed) {
    cell.text = fmt::format("{}/{} solved", entry->solved, entry->runs());
    cell.note = "loss " + rounded(entry->typical.value);
  } else if (cell.text == no_value && entry->failed > 0) {
    cell.text = fmt::format("{}/{} failed", entry->failed, entry->runs());
  }
  cell.strong = entry == analysis.subject;
  const Verdict verdict = analysis.verdict(entry, analysis.subject);
  if (verdict == Verdict::better || verdict == Verdict::worse)
    cell.text = (verdict == Verdict::better ? "(+) " : "(-) ") + cell.text;
  return cell;
}

Table overview_of(std::span<const Analysis> analyses, const Overall& overall) {
  Table table{.columns = {capitalised(overall.noun)}};
  std::vector<Cell> guessing{"guessing"};
  for (const Analysis& analysis : analyses) {
    table.columns.push_back(abridged(analysis.problem->name, 30));
    const bool applies = analysis.reported.name == "accuracy";
    guessing.push_back(number_cell(applies ? analysis.problem->guessing.value_or(NAN) : NAN));
  }
  table.subheadings.emplace_back();
  for (const Analysis& analysis : analyses)
    table.subheadings.push_back(analysis.tests_speed ? "evaluations" : title_of(analysis.reported));
  std::vector<const Contender*> rows = overall.shown;
  std::ranges::stable_sort(rows, std::greater(), &Contender::focus);
  bool marked = false;
  for (const Contender* own : rows) {
    auto& row = table.rows.emplace_back(1, own->name);
    for (const Analysis& analysis : analyses) {
      row.push_back(overview_cell(analysis, own->best_on(analysis)));
      marked = marked || row.back().text.starts_with('(');
    }
  }
  if (std::ranges::any_of(guessing,
                          [](const Cell& cell) { return std::isfinite(cell.value.value_or(NAN)); }))
    table.rows.push_back(guessing);
  table.caption =
      fmt::format("{}, with 95% intervals.{} Bold is {}. {}",
                  rows.size() < overall.contenders.size()
                      ? fmt::format("The best {} of {}", rows.size(),
                                    counted(overall.contenders.size(), overall.noun))
                  : overall.noun == "method" ? "Every method at its best settings"
                                             : "Every configuration",
                  std::ranges::any_of(analyses, &Analysis::tests_speed)
                      ? " Evaluations are the median needed to solve the problem."
                      : "",
                  rows.front()->focus ? "the best in focus" : "the first in the problem's ranking",
                  marked ? "(+) is better than it and (-) worse, at the 5% level on that problem."
                         : "No difference from it is significant.");
  return table;
}

}  // namespace

Table ranking_table(const Analysis& analysis) {
  const ProblemResults& problem = *analysis.problem;
  Table table{"ranking-" + analysis.slug, "Results on " + problem.name};
  if (analysis.featured.size() < analysis.entries.size())
    table.caption +=
        fmt::format(" for {} of {}, the best of each method among them", analysis.featured.size(),
                    counted(analysis.entries.size(), "configuration"));
  table.caption += fmt::format(
      ", ranked by {}. Scores are interquartile means over the seeds, with 95% intervals{}.{}{} "
      "CPU "
      "time is that of the median run.",
      problem.validated  ? title_of(problem.headline.on(Part::validation))
      : problem.solvable ? "expected cost, then by training loss"
                         : "training loss",
      problem.test_rows.source == TestRows::Source::fresh ? ""
      : problem.test_rows.rows > 0                        ? " for new data"
                                                          : " for these test rows",
      analysis.note_on_guessing(),
      problem.solvable ? " A cost is the evaluations to solve the problem, unsolved runs included."
                       : "");
  fill_ranking(table, analysis, analysis.featured);
  return table;
}

Table other_metrics_table(const Analysis& analysis) {
  const ProblemResults& problem = *analysis.problem;
  Table table{"metrics-" + analysis.slug,
              fmt::format("Other metrics on {}: interquartile means over the runs that have them.",
                          problem.name),
              {"Configuration"}};
  std::vector<Measure> measures = problem.other_metrics;
  std::erase_if(measures, [](const Measure& own) { return own.name == "episodes"; });  // A setting.
  if (measures.empty()) return table;
  for (const Measure& measure : measures) {
    table.columns.push_back(capitalised(title_of(measure)));
    if (measure.name == "accuracy" && problem.guessing)
      table.caption += fmt::format(" Guessing has an accuracy of {}.", rounded(*problem.guessing));
  }
  for (const Entry* entry : analysis.featured) {
    auto& row = table.rows.emplace_back(1, entry->name);
    const auto& values = entry->configuration->other_metrics;
    for (const Measure& measure : measures)
      row.push_back(number_cell(values.contains(measure.name)
                                    ? statistics::interquartile_mean(values.at(measure.name))
                                    : NAN));
  }
  return table;
}

Table long_ranking_table(const Analysis& analysis, std::size_t most) {
  std::vector<const Entry*> entries;
  for (const Entry& entry : analysis.entries)
    if (entries.size() < most) entries.push_back(&entry);
  Table table{
      .id = "configurations-" + analysis.slug,
      .caption = fmt::format("{} {} configurations on {}.{}",
                             entries.size() < analysis.entries.size() ? "The best" : "All",
                             entries.size(), analysis.problem->name, analysis.note_on_guessing()),
      .folded = true};
  fill_ranking(table, analysis, entries);
  return table;
}

Table comparison_table(const Analysis& analysis) {
  constexpr std::size_t most_for_all = 10;
  const std::map<std::string, std::string> titles{
      {"wilcoxon", "Wilcoxon's signed-rank test on runs paired by seed"},
      {"mann-whitney", "the Mann-Whitney test"},
      {"corrected-t", "the corrected resampled t-test"},
      {"corrected-t-ranks", "the corrected resampled t-test of ranks"},
      {"corrected-z", "a z-test that allows for the shared test rows"}};
  const auto is_featured = [&](const Entry* entry) {
    return std::ranges::binary_search(analysis.featured, entry);
  };
  Table table{.id = "comparisons-" + analysis.slug,
              .columns = {"A", "B", "p", "Adjusted p", "A12", "Verdict"}};
  std::set<std::string> tests;
  for (const Comparison& own : analysis.comparisons) {
    const bool of_subject = own.a == analysis.subject || own.b == analysis.subject;
    if (analysis.comparisons.size() > most_for_all &&
        !(of_subject && is_featured(own.a) && is_featured(own.b)))
      continue;
    tests.insert(titles.at(own.test));
    // The subject is always A.
    const auto [a, b] =
        own.b == analysis.subject ? std::pair(own.b, own.a) : std::pair(own.a, own.b);
    const double a12 = a == own.a ? own.a_is_better : 1 - own.a_is_better;
    table.rows.push_back({a->name, b->name, p_cell(own.p_value), p_cell(own.p_adjusted),
                          Cell(fmt::format("{:.2f}", a12), a12),
                          verdict_cell(analysis.verdict(a, b), "too few seeds")});
    if (own.by_speed != analysis.tests_speed)
      table.rows.back().back().note = "on " + analysis.tested_title(own.by_speed);
  }
  table.caption = fmt::format(
      "Comparisons of {} on {}, by {}. Holm's correction is over {}{}. A12 is the chance that a "
      "run "
      "of A is better than a run of B.",
      analysis.tested_title(analysis.tests_speed), analysis.problem->name, fmt::join(tests, " or "),
      counted(analysis.family.size(), "pair"),
      table.rows.size() < analysis.comparisons.size() ? ", and comparisons.csv has more of them"
                                                      : "");
  return table;
}

Table names_table(const Analysis& analysis) {
  Table table{"names-" + analysis.slug,
              fmt::format("What the short names on {} stand for.", analysis.problem->name),
              {"Name", "Label"}};
  for (const Entry* entry : analysis.featured)
    if (entry->name != entry->configuration->label)
      table.rows.push_back({entry->name, entry->configuration->label});
  return table;
}

Table tuning_table(const Analysis& analysis) {
  Table table{"tuning-" + analysis.slug,
              fmt::format("The tuning effort of each method on {}.", analysis.problem->name),
              {"Method", "Tried", "Trials", "Evaluations", "CPU time", "Best settings"}};
  for (const Search& search : analysis.searches) {
    const Configuration& best = *search.best->configuration;
    Cell settings = settings_text(best.varied);
    if (best.stage == Stage::confirm) settings.note = "confirmed on fresh seeds";
    table.rows.push_back({search.method, count_cell(std::max<std::size_t>(search.tried.size(), 1)),
                          count_cell(search.trials), number_cell(search.evaluations),
                          time_cell(search.cpu_seconds), settings});
  }
  return table;
}

std::vector<Table> overview_tables(const std::vector<Analysis>& analyses, const Overall& overall) {
  constexpr std::size_t most_problems = 5;  // As many as fit a page.
  const std::size_t count = (analyses.size() + most_problems - 1) / most_problems;
  std::vector<Table> tables;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t first = i * analyses.size() / count;
    const std::size_t end = (i + 1) * analyses.size() / count;
    tables.push_back(overview_of(std::span(analyses).subspan(first, end - first), overall));
    tables.back().id = i == 0 ? "overview" : fmt::format("overview-{}", i + 1);
  }
  return tables;
}

Table mean_rank_table(const Overall& overall) {
  Table table{"mean-ranks",
              fmt::format("Mean ranks of {} over {}, by test score where there is one.",
                          counted(overall.friedman.mean_ranks.size(), overall.noun),
                          counted(overall.problems, "problem")),
              {capitalised(overall.noun), "Mean rank", "Times first"}};
  if (overall.testable)
    table.caption += fmt::format(" Friedman's test that all are alike has a p-value of {}.",
                                 p_value_text(overall.friedman.p_value));
  for (const Contender* own : overall.shown) {
    if (!own->ranked()) continue;
    table.rows.push_back({own->name, Cell(fmt::format("{:.2f}", own->mean_rank), own->mean_rank),
                          count_cell(own->firsts)});
    if (own->name != own->label) table.rows.back().emplace_back(own->label);
  }
  if (std::ranges::any_of(table.rows, [](const auto& row) { return row.size() > 3; }))
    table.columns.emplace_back("Label");
  for (auto& row : table.rows) row.resize(table.columns.size(), "");
  return table;
}

Table sign_test_table(const Overall& overall) {
  constexpr std::size_t most_for_all = 15;
  Table table{"mean-rank-pairs",
              fmt::format("Exact sign tests over the problems, with Holm's correction over {}.",
                          counted(overall.family.size(), "pair")),
              {"A", "B", "A wins", "B wins", "p", "Adjusted p", "Verdict"}};
  for (const OverallComparison& own : overall.comparisons)
    if (overall.comparisons.size() <= most_for_all || overall.family.has_focus() ||
        own.a == overall.shown.front())
      table.rows.push_back({own.a->name, own.b->name, count_cell(own.wins.wins),
                            count_cell(own.wins.losses), p_cell(own.wins.p_value()),
                            p_cell(own.p_adjusted), verdict_cell(own.verdict, "too few problems")});
  return table;
}

}  // namespace brood::report
