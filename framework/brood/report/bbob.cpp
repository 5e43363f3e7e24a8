// COCO's empirical distribution of runtimes: the share of all pairs of a run and a target that were
// reached within a budget. A target is a distance to the optimal value.

#include "brood/report/bbob.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "brood/report/figures/line_chart.hpp"

namespace brood::report {
namespace {

using Problems = std::vector<const Analysis*>;

/// The targets start at 1e2, with five to each power of ten.
constexpr int all_targets = 51;
/// Down to 1e-5, which 32-bit genes can reach on every function.
constexpr int coarse_targets = 36;

struct FunctionGroup {
  const char* id;
  const char* title;
  double first;
  double last;
};

constexpr FunctionGroup whole_suite{"all", "all functions", 1, 24};
constexpr std::array groups{
    FunctionGroup{"separable", "separable functions", 1, 5},
    FunctionGroup{"moderate", "functions of low or moderate conditioning", 6, 9},
    FunctionGroup{"ill-conditioned", "unimodal functions of high conditioning", 10, 14},
    FunctionGroup{"multimodal", "multimodal functions with global structure", 15, 19},
    FunctionGroup{"weak-structure", "multimodal functions with weak global structure", 20, 24}};

/// 0 if the problem has no such number.
double setting(const Analysis& analysis, const std::string& name) {
  const auto found = analysis.problem->settings.find(name);
  return found == analysis.problem->settings.end() ? 0 : found->second.number.value_or(0);
}

double share_reached(const Trial& trial, double evaluations, int targets) {
  const std::vector<double>& places = trial.curve.evaluations;
  const auto points = std::ranges::upper_bound(places, evaluations) - places.begin();
  if (trial.score.failed || points == 0) return 0;
  int reached = 0;
  while (reached < targets && trial.curve.loss[points - 1] <= std::pow(10.0, 2 - reached / 5.0))
    ++reached;
  return static_cast<double>(reached) / targets;
}

/// A contender's runs on some problems, each of which counts alike.
struct Runs {
  const Contender* contender = nullptr;
  std::vector<const Configuration*> configurations{};

  double share(double evaluations = worst_cost, int targets = all_targets) const {
    double sum = 0;
    for (const Configuration* own : configurations)
      for (const Trial& trial : own->trials)
        sum += share_reached(trial, evaluations, targets) / static_cast<double>(own->trials.size());
    return sum / static_cast<double>(configurations.size());
  }
  double longest() const {
    double most = 1;
    for (const Configuration* own : configurations)
      most = std::max(most, std::ranges::max(column(*own, &Trial::evaluations)));
    return most;
  }
};

/// Of the contenders that ran on all of the problems: those in focus first, and then the best.
std::vector<Runs> runs_on(const Problems& problems, const Overall& overall) {
  std::vector<Runs> all;
  for (const Contender* contender : overall.shown) {
    Runs runs{contender};
    for (const Analysis* problem : problems)
      if (const Entry* entry = contender->best_on(*problem))
        runs.configurations.push_back(entry->configuration);
    if (runs.configurations.size() == problems.size()) all.push_back(std::move(runs));
  }
  std::ranges::stable_sort(all, std::greater(), [](const Runs& runs) {
    return std::pair(runs.contender->focus, runs.share());
  });
  return all;
}

Series series_of(const Runs& runs, double dimensions, Csv& data) {
  constexpr int steps = 100;
  Series series{runs.contender->name, runs.configurations.front()};
  const double last = runs.longest();
  const double first = std::min(dimensions, last / 2);
  for (int step = 0; step <= steps; ++step) {
    const double evaluations =
        step == steps ? last : first * std::pow(last / first, 1.0 * step / steps);
    const double share = runs.share(evaluations);
    series.line.push_back({evaluations / dimensions, share});
    data.add({runs.contender->label, evaluations, evaluations / dimensions, share});
  }
  return series;
}

std::string described(const Problems& problems) {
  std::set<double> functions;
  for (const Analysis* problem : problems) functions.insert(setting(*problem, "function"));
  const std::string text = counted(functions.size(), "function");
  return functions.size() == problems.size()
             ? text
             : fmt::format("{}, {} instances in all", text, problems.size());
}

void add_figure(Section& section, const Problems& problems, const FunctionGroup& group,
                const Overall& overall, const Palette& palette) {
  const std::vector<Runs> runs = runs_on(problems, overall);
  if (runs.empty()) return;
  const double dimensions = setting(*problems.front(), "dimensions");
  Csv data{"label", "evaluations", "evaluations_per_dimension", "share_of_targets"};
  std::vector<Series> all;
  all.reserve(runs.size());
  for (const Runs& own : runs) all.push_back(series_of(own, dimensions, data));
  all.resize(std::min(all.size(), most_lines));

  const Axis x =
      Axis::covering(coordinates(all, false), Axis::Scale::log, "Evaluations / dimensions");
  const Axis y = Axis::covering({0, 1}, Axis::Scale::linear, "Share of targets reached");
  section.blocks.emplace_back(
      line_chart(all, x, y, palette)
          .finish(
              fmt::format("bbob-{}d-{}", dimensions, group.id),
              fmt::format(
                  "BBOB in {} dimensions, {} ({}): the share of {} targets from 1e2 to 1e-8 that "
                  "runs reached within a budget.{}",
                  dimensions, group.title, described(problems), all_targets,
                  runs.size() > all.size() ? " The figure's CSV has the lines that are not drawn."
                                           : ""),
              data));
}

void add_table(Section& section, const Problems& problems, const Overall& overall) {
  const double dimensions = setting(*problems.front(), "dimensions");
  Table table{
      fmt::format("bbob-{}d", dimensions),
      fmt::format("BBOB in {} dimensions ({}): the share of the targets reached by the end, "
                  "of {} from 1e2 to 1e-8 and of the {} down to 1e-5.",
                  dimensions, described(problems), all_targets, coarse_targets),
      {overall.noun == "method" ? "Method" : "Configuration", "Evaluations", "Down to 1e-8",
       "Down to 1e-5"}};
  const auto cell = [](double share) { return Cell(fmt::format("{:.3f}", share), share); };
  for (const Runs& runs : runs_on(problems, overall))
    table.rows.push_back({runs.contender->name,
                          {fmt::format("{:.0f}", runs.longest()), runs.longest()},
                          cell(runs.share()),
                          cell(runs.share(worst_cost, coarse_targets))});
  if (!table.rows.empty()) section.blocks.emplace_back(std::move(table));
}

}  // namespace

Section bbob_section(const std::vector<Analysis>& analyses, const Overall& overall,
                     const Palette& palette) {
  std::map<double, Problems> by_dimensions;
  for (const Analysis& analysis : analyses)
    if (const auto name = analysis.problem->settings.find("name");
        name != analysis.problem->settings.end() && name->second.text == "bbob" &&
        setting(analysis, "function") > 0 && setting(analysis, "dimensions") > 0)
      by_dimensions[setting(analysis, "dimensions")].push_back(&analysis);

  Section section{"bbob", "BBOB"};
  for (const auto& [dimensions, problems] : by_dimensions) {
    add_table(section, problems, overall);
    add_figure(section, problems, whole_suite, overall, palette);
    for (const FunctionGroup& group : groups) {
      Problems own = problems;
      std::erase_if(own, [&](const Analysis* problem) {
        const double function = setting(*problem, "function");
        return function < group.first || function > group.last;
      });
      if (!own.empty() && own.size() < problems.size())
        add_figure(section, own, group, overall, palette);
    }
  }
  const auto has_choice = [](const Contender* contender) {
    std::set<std::string> labels;
    for (const auto& [problem, entries] : contender->entries)
      labels.insert(entries.front()->configuration->label);
    return labels.size() > 1;
  };
  if (!section.blocks.empty() && std::ranges::any_of(overall.shown, has_choice))
    section.blocks.emplace(
        section.blocks.begin(),
        Text("Each method has its best settings for each problem here, which flatters it beside "
             "results with one setting for the whole suite."));
  return section;
}

}  // namespace brood::report
