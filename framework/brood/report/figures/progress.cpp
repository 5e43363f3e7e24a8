#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "brood/report/figures/figures.hpp"
#include "brood/report/figures/line_chart.hpp"
#include "brood/report/wording.hpp"

namespace brood::report {
namespace {

using Values = std::vector<double> Curve::*;

/// One figure of a value that records hold as a curve.
struct Trend {
  const char* id;
  const char* x_column;
  Values x;
  Values y;
  std::string y_title;
  std::string subject;
  double sign = 1;
};

/// One generation's success is mostly noise, so it is averaged with the points around it.
double value_at(const Curve& curve, const Trend& trend, std::size_t point) {
  const std::vector<double>& all = curve.*trend.y;
  if (trend.y != &Curve::success || std::isnan(all[point])) return all[point];
  const std::size_t reach = std::min<std::size_t>(3, point);
  std::vector<double> near;
  for (std::size_t i = point - reach; i <= point + reach && i < all.size(); ++i)
    if (!std::isnan(all[i])) near.push_back(all[i]);
  return statistics::mean(near);
}

/// Every run's value at `place`. The best model of a run that has ended is still its best, but it
/// has no population any more. Empty until all runs have begun.
std::vector<double> values_at(const Configuration& configuration, const Trend& trend,
                              double place) {
  const bool is_loss = trend.y == &Curve::loss;
  std::vector<double> values;
  for (const Trial& trial : configuration.trials) {
    const std::vector<double>& places = trial.curve.*trend.x;
    if (trial.score.failed && is_loss) values.push_back(trend.sign * worst_cost);
    if (places.empty() || (!is_loss && place > places.back())) continue;
    const auto reached = std::ranges::upper_bound(places, place) - places.begin();
    if (reached == 0) return {};
    const double value = value_at(trial.curve, trend, reached - 1);
    if (!std::isnan(value)) values.push_back(trend.sign * value);
  }
  std::ranges::sort(values);
  return values;
}

/// The median and the quartiles over the runs, at the points of the longest one.
Series trend_series(const Entry& entry, const Trend& trend, Csv& data) {
  const Configuration& configuration = *entry.configuration;
  const Trial& longest = *std::ranges::max_element(configuration.trials, {}, [&](const Trial& own) {
    return (own.curve.*trend.x).empty() ? 0 : (own.curve.*trend.x).back();
  });
  Series series{entry.name, &configuration};
  for (const double place : longest.curve.*trend.x) {
    const std::vector<double> values = values_at(configuration, trend, place);
    const double median = statistics::median(values);
    if (!(place > 0) || !std::isfinite(median)) continue;
    const double low = statistics::quantile(values, 0.25);
    const double high = statistics::quantile(values, 0.75);
    series.line.push_back({place, median});
    series.band.push_back({place, low, high});
    data.add({configuration.label, place, values.size(), median, low, high});
  }
  return series;
}

using Entries = std::vector<const Entry*>;

void add_trend(const Analysis& analysis, const Palette& palette, const Trend& trend,
               const Entries& entries, std::size_t panel, std::vector<Figure>& out) {
  Csv data{"label", trend.x_column, "runs", "median", "lower_quartile", "upper_quartile"};
  std::vector<Series> all;
  Entries drawn;
  for (const Entry* entry : entries)
    if (Series series = trend_series(*entry, trend, data); !series.line.empty()) {
      all.push_back(std::move(series));
      drawn.push_back(entry);
    }
  if (all.empty()) return;

  const bool linear = trend.y == &Curve::success || trend.sign < 0;
  const Axis x = Axis::covering(coordinates(all, false), Axis::Scale::log,
                                trend.x == &Curve::evaluations ? "Evaluations" : "CPU time (s)");
  const Axis y = Axis::covering(
      coordinates(all, true), linear ? Axis::Scale::linear : Axis::Scale::automatic, trend.y_title);
  out.push_back(line_chart(all, x, y, palette)
                    .finish(panel_id(trend.id, panel, analysis),
                            fmt::format("{} ({}). Lines are medians over the seeds, and bands "
                                        "span the quartiles.{}",
                                        trend.subject, analysis.problem->name,
                                        analysis.note_on_others(drawn)),
                            data));
  out.back().detail = trend.y != &Curve::loss || trend.x != &Curve::evaluations;
}

void add_solved(const Analysis& analysis, const Palette& palette, const Entries& entries,
                std::size_t panel, std::vector<Figure>& out) {
  double first = worst_cost;
  double last = 1;
  for (const Entry* entry : entries)
    for (const Trial& trial : entry->configuration->trials) {
      first = std::min(first, std::max(trial.score.solved_at, 1.0));
      last = std::max(last, trial.evaluations());
    }
  if (first == worst_cost) return;

  Csv data{"label", "evaluations", "share_solved"};
  std::vector<Series> all;
  for (const Entry* entry : entries) {
    std::vector<double> times = solving_times(*entry->configuration);
    std::ranges::sort(times);
    Plot::Points line = {{first / 1.5, 0}};
    for (std::size_t i = 0; i < entry->solved; ++i) {
      const double share = static_cast<double>(i + 1) / static_cast<double>(entry->runs());
      line.push_back({std::max(times[i], 1.0), line.back()[1]});
      line.push_back({line.back()[0], 100 * share});
      data.add({entry->configuration->label, times[i], share});
    }
    // Past the end of its unsolved runs, nothing is known of a configuration.
    const double reach = std::ranges::max(column(*entry->configuration, &Trial::evaluations));
    const double end = entry->solved == entry->runs() ? last : reach;
    line.push_back({std::max(end, line.back()[0]), line.back()[1]});
    data.add({entry->configuration->label, end, line.back()[1] / 100});
    all.push_back({entry->name, entry->configuration, std::move(line)});
  }
  const Axis x = Axis::covering(coordinates(all, false), Axis::Scale::log, "Evaluations");
  const Axis y = Axis::covering({0, 100}, Axis::Scale::linear, "Runs solved (%)");
  out.push_back(line_chart(all, x, y, palette)
                    .finish(panel_id("solved", panel, analysis),
                            fmt::format("The share of all runs that solved {} within a budget.{}",
                                        analysis.problem->name, analysis.note_on_others(entries)),
                            data));
}

/// A return is drawn as itself, and not as the loss that is its negative.
Trend loss_trend(const ProblemResults& problem, bool against_time) {
  const std::string title = fmt::format("{} {}", problem.validated ? "Validation" : "Training",
                                        problem.loss_is_minus_return ? "return" : "loss");
  return {
      against_time ? "time" : "convergence",
      against_time ? "cpu_seconds" : "evaluations",
      against_time ? &Curve::cpu_seconds : &Curve::evaluations,
      &Curve::loss,
      title,
      title + " of the best model so far against " + (against_time ? "CPU time" : "evaluations"),
      problem.loss_is_minus_return ? -1.0 : 1.0};
}

}  // namespace

std::vector<Figure> progress_figures(const Analysis& analysis, const Palette& palette) {
  std::vector<Figure> figures;
  const std::vector<Entries> panels = analysis.panels(most_lines);
  for (std::size_t i = 0; i < panels.size(); ++i)
    add_solved(analysis, palette, panels[i], i, figures);
  for (std::size_t i = 0; i < panels.size(); ++i)
    add_trend(analysis, palette, loss_trend(*analysis.problem, false), panels[i], i, figures);
  return figures;
}

std::vector<Figure> diagnostic_figures(const Analysis& analysis, const Palette& palette) {
  std::vector<Figure> figures;
  for (const Trend& trend :
       {loss_trend(*analysis.problem, true),
        Trend{"diversity", "evaluations", &Curve::evaluations, &Curve::diversity, "Diversity",
              "Diversity, the root mean square difference between two individuals' genes"},
        Trend{"success", "evaluations", &Curve::evaluations, &Curve::success, "Operator success",
              "Operator success, a moving average of the share of children that beat their "
              "best parent"}})
    add_trend(analysis, palette, trend, analysis.panels(most_lines).front(), 0, figures);
  return figures;
}

}  // namespace brood::report
