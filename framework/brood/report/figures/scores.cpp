#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "brood/report/figures/figures.hpp"
#include "brood/report/figures/plot.hpp"
#include "brood/report/names.hpp"
#include "brood/report/wording.hpp"

namespace brood::report {
namespace {

constexpr std::size_t most_rows = 14;
constexpr double row_height = 28;
constexpr double left = 12;
constexpr double right = Plot::width - 14;

/// Returns how many values are off the axis.
std::size_t draw_seeds(Plot& plot, std::vector<double> values, const Axis& axis, double middle,
                       const Look& look) {
  std::ranges::sort(values);
  Plot::Points inside;
  Plot::Points outside;
  for (std::size_t i = 0; i < values.size(); ++i) {
    // Steps of the golden ratio keep neighbouring values furthest apart.
    const double offset = std::fmod(0.5 + 0.6180339887 * static_cast<double>(i), 1) - 0.5;
    const double shown = axis.clamp(values[i]);
    (shown == values[i] ? inside : outside).push_back({shown, middle + 10 * offset});
  }
  plot.marks(inside, {look.colour}, values.size() > 100 ? 0.35 : 0.7, true);
  plot.marks(outside, {look.colour, "solid", 2});
  return outside.size();
}

void draw_estimate(Plot& plot, const Estimate& estimate, const Axis& axis, double middle) {
  const auto x = [&](double value) { return std::lerp(left, right, axis.share(value)); };
  const Look black{"#000000"};
  if (!std::isfinite(estimate.value)) return;
  plot.line({x(estimate.value), middle - 6}, {x(estimate.value), middle + 6}, black, 1.3);
  if (!std::isnan(estimate.interval.low))
    plot.line({x(estimate.interval.low), middle}, {x(estimate.interval.high), middle}, black, 0.8);
}

/// Runs that stop when they are solved end with nearly equal scores, and differ in their cost.
bool is_drawn_by_cost(const Analysis& analysis) {
  const Entry& leader = analysis.leader();
  const Settings& settings = leader.configuration->settings;
  const auto stops = settings.find("budget.stop_when_solved");
  return analysis.tests_speed || (stops != settings.end() && stops->second.text == "true" &&
                                  2 * leader.solved >= leader.runs());
}

std::vector<double> values_of(const Analysis& analysis, const Entry& entry, bool by_cost) {
  return by_cost ? solving_times(*entry.configuration)
                 : scores_of(*analysis.problem, *entry.configuration);
}

void add_panel(const Analysis& analysis, const Palette& palette,
               const std::vector<const Entry*>& rows, std::size_t panel, std::vector<Figure>& out) {
  const bool by_cost = is_drawn_by_cost(analysis);
  std::vector<double> all;
  Csv data{"label", "seed", "metric", "value"};
  for (const Entry* entry : rows) {
    const Configuration& own = *entry->configuration;
    const std::vector<double> values = values_of(analysis, *entry, by_cost);
    all.insert(all.end(), values.begin(), values.end());
    for (std::size_t i = 0; i < values.size(); ++i)
      data.add({own.label, own.trials[i].score.seed, analysis.tested_path(by_cost), values[i]});
  }
  if (std::ranges::none_of(all, [](double value) { return std::isfinite(value); })) return;

  const bool higher = !by_cost && analysis.reported.higher_is_better();
  const std::string title = capitalised(analysis.tested_title(by_cost));
  const Axis axis =
      Axis::covering_most(all, higher ? Axis::Scale::linear : Axis::Scale::automatic,
                          fmt::format("{} ({} is better)", title, higher ? "higher" : "lower"));
  const double bottom = 4 + row_height * static_cast<double>(rows.size());
  Plot plot(bottom + Plot::axis_height);
  plot.frame_rows({left, 2}, {right, bottom}, axis);
  std::size_t outside = 0;
  for (double top = 2; const Entry* entry : rows) {
    const Look look = palette.of(*entry->configuration);
    const std::string failures =
        entry->failed > 0 ? fmt::format(" ({} failed)", entry->failed) : "";
    if (entry != rows.front()) plot.line({left, top}, {right, top}, {"#D5D5D5"}, 0.4);
    plot.text({left, top + 6.5},
              fitted(entry->name, right - left - text_width(failures)) + failures);
    outside += draw_seeds(plot, values_of(analysis, *entry, by_cost), axis, top + 19, look);
    draw_estimate(plot, entry->tested(by_cost), axis, top + 19);
    top += row_height;
  }
  out.push_back(plot.finish(
      panel_id("scores", panel, analysis),
      fmt::format(
          "{} on {}, with a point for each seed. The black mark is the {} with its 95% "
          "interval.{}{}{}",
          title, analysis.problem->name, by_cost ? "median" : "interquartile mean",
          outside == 0 ? ""
          : by_cost    ? " A cross is a run off the scale, or unsolved."
                       : " A cross is a run off the scale, or with no score.",
          by_cost || analysis.reported.part == Part::train ? "" : analysis.note_on_guessing(),
          analysis.note_on_others(rows)),
      data));
}

}  // namespace

std::vector<Figure> score_figures(const Analysis& analysis, const Palette& palette) {
  std::vector<Figure> figures;
  const auto panels = analysis.panels(most_rows);
  for (std::size_t i = 0; i < panels.size(); ++i)
    add_panel(analysis, palette, panels[i], i, figures);
  return figures;
}

}  // namespace brood::report
