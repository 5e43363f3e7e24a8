#include "brood/report/compose.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "brood/report/bbob.hpp"
#include "brood/report/figures/figures.hpp"
#include "brood/report/findings.hpp"
#include "brood/report/methods.hpp"
#include "brood/report/tables.hpp"
#include "brood/report/wording.hpp"

namespace brood::report {
namespace {

/// Shared among the problems, these bound the size of the page and the time that drawing takes.
constexpr std::size_t long_table_rows = 1000;
constexpr std::size_t searches_drawn = 24;

void add(Section& section, std::vector<Figure> figures) {
  for (Figure& figure : figures) section.blocks.emplace_back(std::move(figure));
}

void add(Section& section, Table table) {
  if (!table.rows.empty()) section.blocks.emplace_back(std::move(table));
}

Section summary_section(const Results& results, const std::vector<Analysis>& analyses,
                        const Overall& overall) {
  Section section{"summary", "Summary", {List{List::Kind::findings, verdicts(analyses, overall)}}};
  for (Table& table : overview_tables(analyses, overall)) add(section, std::move(table));
  if (List doubts{List::Kind::cautions, cautions(results, analyses)}; !doubts.items.empty()) {
    section.blocks.emplace_back(Heading{"Cautions"});
    section.blocks.emplace_back(std::move(doubts));
  }
  return section;
}

Section overall_section(const Overall& overall, const Palette& palette) {
  Section section{"overall", "Across problems"};
  if (!overall.left_out.empty())
    section.blocks.emplace_back(
        Text("Mean ranks need a fair score for every {} on every problem, so they leave out {}.",
             {overall.noun, listing(overall.left_out, 40)}));
  add(section, {mean_rank_figure(overall, palette)});
  add(section, mean_rank_table(overall));
  add(section, sign_test_table(overall));
  return section;
}

Section problem_section(const Analysis& analysis, const Palette& palette, std::size_t problems) {
  Section section{"problem-" + analysis.slug,
                  analysis.problem->name,
                  {List{List::Kind::findings, {finding(analysis)}}}};
  add(section, ranking_table(analysis));
  add(section, names_table(analysis));
  const std::size_t rows = std::min<std::size_t>(long_table_rows / problems, 200);
  if (std::min(rows, analysis.entries.size()) > analysis.featured.size())
    add(section, long_ranking_table(analysis, rows));
  add(section, comparison_table(analysis));
  add(section, other_metrics_table(analysis));
  std::vector<Figure> figures = score_figures(analysis, palette);
  std::ranges::move(progress_figures(analysis, palette), std::back_inserter(figures));
  add(section, std::move(figures));
  return section;
}

Section diagnostics_section(const std::vector<Analysis>& analyses, const Palette& palette) {
  Section section{"diagnostics", "Appendix: time and populations"};
  for (const Analysis& analysis : analyses) add(section, diagnostic_figures(analysis, palette));
  return section;
}

/// The figures are of the best few methods that had settings to choose.
Section tuning_section(const std::vector<Analysis>& analyses) {
  const std::size_t most_drawn = std::clamp<std::size_t>(searches_drawn / analyses.size(), 1, 4);
  Section section{"tuning", "Appendix: tuning"};
  for (const Analysis& analysis : analyses) {
    std::set<std::string> slugs;
    std::vector<std::string> not_drawn;
    for (const Search& search : analysis.searches) {
      if (search.tried.empty()) continue;
      if (slugs.empty()) {
        section.blocks.emplace_back(Heading{analysis.problem->name});
        add(section, tuning_table(analysis));
      }
      if (slugs.size() == most_drawn) {
        not_drawn.push_back(search.method);
        continue;
      }
      // A slug never holds two hyphens together, so these ids cannot collide.
      const std::string suffix = analysis.slug + "--" + unused_slug(search.method, slugs);
      const std::size_t maps = slugs.size() == 1 && most_drawn > 2 ? 3 : 1;
      add(section, setting_figures(analysis, effects_of(analysis, search), suffix, maps));
    }
    if (!not_drawn.empty())
      section.blocks.emplace_back(Text("The settings of {} are in summary.csv, and are not drawn.",
                                       {listing(not_drawn, not_drawn.size())}));
  }
  return section;
}

std::string report_title(const Results& results) {
  std::vector<std::string> names;
  for (const StudyInfo& experiment : results.experiments) {
    const std::string name = std::filesystem::path(experiment.file_name).stem();
    if (names.empty() || names.back() != name) names.push_back(name);
  }
  return names.empty() ? "Benchmark report" : "Benchmark report: " + listing(names, 4);
}

std::string subtitle_of(const Results& results) {
  std::set<std::string> labels;
  for (const ProblemResults& problem : results.problems)
    for (const Configuration& own : problem.configurations) labels.insert(own.label);
  return fmt::format("{}, {}, {}, {} of CPU time", counted(results.problems.size(), "problem"),
                     counted(labels.size(), "configuration"), counted(results.trials, "trial"),
                     duration(results.cpu_seconds));
}

}  // namespace

Document compose(const Results& results, const std::vector<Analysis>& analyses,
                 const Overall& overall, const std::vector<Benchmarks>& benchmarks) {
  Document document{report_title(results)};
  std::vector<Section>& sections = document.sections;
  const Palette palette(analyses);
  if (!analyses.empty()) {
    document.subtitle = subtitle_of(results);
    sections.push_back(summary_section(results, analyses, overall));
    sections.push_back(bbob_section(analyses, overall, palette));
    if (overall.problems > 0) sections.push_back(overall_section(overall, palette));
    for (const Analysis& analysis : analyses)
      sections.push_back(problem_section(analysis, palette, analyses.size()));
  }
  if (!benchmarks.empty()) sections.push_back(speed_section(benchmarks));
  if (analyses.empty()) return document;
  sections.push_back(methods_section(results));
  sections.push_back(tuning_section(analyses));
  sections.push_back(diagnostics_section(analyses, palette));
  std::erase_if(sections, [](const Section& section) { return section.blocks.empty(); });
  return document;
}

}  // namespace brood::report
