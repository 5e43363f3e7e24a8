#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "brood/report/figures/figures.hpp"
#include "brood/report/figures/plot.hpp"
#include "brood/report/wording.hpp"

namespace brood::report {
namespace {

struct Series {
  const Entry* entry = nullptr;
  Plot::Points line;
  Plot::Points band;
};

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

/// Places the legend below `top`, in as many columns as fit. Returns its height, and draws it if
/// there is a plot.
double legend(Plot* plot, const std::vector<Series>& all, const Palette& palette, double top) {
  constexpr double sample = 22;
  constexpr double row_height = 10;
  double widest = 0;
  for (const Series& series : all) widest = std::max(widest, text_width(series.entry->name));
  const double column_width = std::min(sample + 4 + widest + 8, Plot::width - 8);
  const auto most_columns = static_cast<std::size_t>((Plot::width - 8) / column_width);
  const std::size_t rows = (all.size() + most_columns - 1) / most_columns;
  const std::size_t columns = (all.size() + rows - 1) / rows;
  const double left = (Plot::width - static_cast<double>(columns) * column_width + 8) / 2;
  for (std::size_t i = 0; plot != nullptr && i < all.size(); ++i) {
    const std::size_t row = i / columns;
    const Spot at{left + static_cast<double>(i % columns) * column_width,
                  top + 7 + static_cast<double>(row) * row_height};
    const Look look = palette.of(*all[i].entry->configuration);
    plot->line(at, {at.x + sample, at.y}, look, 1.1);
    plot->marker({at.x + sample / 2, at.y}, look);
    plot->text({at.x + sample + 4, at.y}, fitted(all[i].entry->name, Plot::width - sample - 16));
  }
  return 5 + static_cast<double>(rows) * row_height;
}

/// A few points of a line, at places that differ for each series so that markers seldom collide.
Plot::Points marker_points(const Plot::Points& line, const Axis& x, double phase) {
  constexpr double spacing = 0.24;
  Plot::Points points;
  for (std::size_t i = 1, step = 0; i < line.size() && step < 5;) {
    const double target = (phase + static_cast<double>(step)) * spacing;
    const double from = x.share(line[i - 1][0]);
    const double to = x.share(line[i][0]);
    if (target > to) {
      ++i;
      continue;
    }
    const bool level = line[i - 1][1] == line[i][1] && x.log;
    if (target >= from)
      points.push_back(level ? std::vector{x.low * std::pow(x.high / x.low, target), line[i][1]}
                             : line[i]);
    ++step;
  }
  if (points.empty()) points.push_back(line.back());
  return points;
}

Plot line_chart(std::vector<Series> all, const Axis& x, const Axis& y, const Palette& palette) {
  constexpr double bottom = 132;
  double tick_width = 0;
  for (const Axis::Tick& tick : y.ticks)
    tick_width = std::max(tick_width, tick.text.ends_with('}') ? 20 : text_width(tick.text));
  const double below = bottom + Plot::axis_height;
  Plot plot(below + legend(nullptr, all, palette, below));
  plot.frame({20 + tick_width, 6}, {Plot::width - 12, bottom}, x, y);
  legend(&plot, all, palette, below);

  std::ranges::reverse(all);  // The leader is drawn last, on top.
  for (Series& series : all) {
    for (auto* points : {&series.line, &series.band})
      for (auto& point : *points)
        for (std::size_t i = 1; i < point.size(); ++i) point[i] = y.clamp(point[i]);
    plot.band(series.band, palette.of(*series.entry->configuration));
  }
  for (double place = 0; const Series& series : all) {
    const Look look = palette.of(*series.entry->configuration);
    plot.curve(series.line, look);
    plot.marks(marker_points(series.line, x, ++place / static_cast<double>(all.size())), look);
  }
  return plot;
}

std::vector<double> coordinates(const std::vector<Series>& all, bool vertical) {
  std::vector<double> values;
  for (const Series& series : all)
    for (const auto* points : {&series.line, &series.band})
      for (const auto& point : *points)
        values.insert(values.end(), point.begin() + (vertical ? 1 : 0),
                      vertical ? point.end() : point.begin() + 1);
  return values;
}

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
  Series series{&entry};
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
    all.push_back({entry, std::move(line)});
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
