#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "brood/report/figures/figures.hpp"
#include "brood/report/figures/plot.hpp"
#include "brood/report/wording.hpp"

namespace brood::report {
namespace {

constexpr double row_height = 10;
constexpr std::size_t most_rows = 44;
const Look accent{"#44506B"};

Axis response_axis(const Effects& effects, const std::vector<double>& values) {
  return Axis::covering_most(
      values, effects.higher_is_better ? Axis::Scale::linear : Axis::Scale::automatic,
      capitalised(effects.response_title));
}

double best_of(const Effects& effects, const std::vector<double>& values) {
  return effects.higher_is_better ? std::ranges::max(values) : std::ranges::min(values);
}

/// At most `most` of a setting's values, in their order: those with the best configurations.
Effect best_groups(const Effects& effects, Effect effect, std::size_t most) {
  const auto cost = [&](const Effect::Group& group) {
    return best_of(effects, effects.responses_of(group.members)) *
           (effects.higher_is_better ? -1 : 1);
  };
  while (effect.groups.size() > most)
    effect.groups.erase(std::ranges::max_element(effect.groups, {}, cost));
  return effect;
}

double widest_name(const Effect& effect, double limit) {
  double widest = 0;
  for (const auto& group : effect.groups) widest = std::max(widest, text_width(group.name));
  return std::min(widest, limit);
}

Figure effects_figure(const Effects& effects, const std::string& id, const std::string& subject) {
  constexpr double right = Plot::width - 14;
  std::vector<Effect> shown;
  std::size_t rows = 0;
  double left = 0;
  std::vector<double> spread;
  for (const Effect& effect : effects.settings) {
    if (rows + std::min<std::size_t>(effect.groups.size(), 20) >= most_rows) break;
    rows += shown.emplace_back(best_groups(effects, effect, 20)).groups.size() + 1;
    left = std::max(left, 14 + widest_name(shown.back(), 96));
    for (const auto& group : shown.back().groups) {
      const std::vector<double> values = effects.responses_of(group.members);
      spread.insert(spread.end(), {statistics::quantile(values, 0.25), statistics::median(values),
                                   statistics::quantile(values, 0.75), best_of(effects, values)});
    }
  }
  const Axis axis = response_axis(effects, spread);
  const auto x = [&](double value) { return std::lerp(left, right, axis.share(value)); };
  const double bottom =
      2 + row_height * static_cast<double>(rows) + 4 * static_cast<double>(shown.size());
  Plot plot(bottom + Plot::axis_height);
  plot.frame_rows({left, 2}, {right, bottom}, axis);

  Csv data{"setting",        "value", "configurations", "median", "lower_quartile",
           "upper_quartile", "best"};
  for (double y = 7; const Effect& effect : shown) {
    plot.box({0, y - 5}, {Plot::width, y + 5}, "#EEEFF2");
    plot.text({3, y}, fitted(effect.setting, Plot::width - 6));
    for (const auto& group : effect.groups) {
      y += row_height;
      const std::vector<double> values = effects.responses_of(group.members);
      const double low = statistics::quantile(values, 0.25);
      const double high = statistics::quantile(values, 0.75);
      const double median = statistics::median(values);
      const bool on_scale = axis.clamp(median) == median;
      plot.text({left - 6, y + 1}, fitted(group.name, left - 13), {"right", "#444444"});
      plot.line({x(low), y + 1}, {x(high), y + 1}, accent, 1);
      plot.marker({x(median), y + 1}, {accent.colour, "solid", on_scale ? 7 : 2});
      if (values.size() > 1)
        plot.marker({x(best_of(effects, values)), y + 1}, {"#000000", "solid", 12});
      data.add(
          {effect.setting, group.name, values.size(), median, low, high, best_of(effects, values)});
    }
    y += row_height + 4;
  }
  return plot.finish(
      id,
      fmt::format("The effect of each setting of {}. Of the configurations with a "
                  "value, the dot is the median, the line spans the quartiles and the "
                  "diamond is the best; a cross is off the scale.",
                  subject),
      data);
}

Figure importance_figure(const Effects& effects, const std::string& id,
                         const std::string& subject) {
  constexpr double pitch = 13;
  const std::span shown =
      std::span(effects.settings).first(std::min<std::size_t>(effects.settings.size(), 16));
  double left = 0;
  for (const Effect& effect : shown)
    left = std::max(left, 8 + std::min(text_width(effect.setting), 110.0));
  const double right = Plot::width - 26;
  Axis axis = Axis::covering({0, std::max(100 * shown.front().importance, 5.0)},
                             Axis::Scale::linear, "Variance explained (%)");
  axis.low = 0;
  const double bottom = 6 + pitch * static_cast<double>(shown.size());
  Plot plot(bottom + Plot::axis_height);
  plot.frame_rows({left, 2}, {right, bottom}, axis);
  Csv data{"setting", "importance"};
  for (double y = 10; const Effect& effect : shown) {
    const double end = std::lerp(left, right, axis.share(100 * effect.importance));
    plot.text({left - 4, y}, fitted(effect.setting, left - 7), {"right"});
    plot.box({left, y - 4}, {end, y + 4}, accent.colour);
    plot.text({end + 3, y}, percent(effect.importance), {.size = 7});
    data.add({effect.setting, effect.importance});
    y += pitch;
  }
  return plot.finish(id,
                     fmt::format("The importance of each setting of {}: how much of the variance "
                                 "in the configurations' ranks it explains alone.",
                                 subject),
                     data);
}

/// For each row and column, the median over the configurations that have both; NaN if none does.
std::vector<double> cell_medians(const Effects& effects, const Effect& rows, const Effect& columns,
                                 Csv& data) {
  std::vector<double> medians;
  for (const auto& row : rows.groups)
    for (const auto& column : columns.groups) {
      std::vector<std::size_t> both;
      std::ranges::set_intersection(row.members, column.members, std::back_inserter(both));
      medians.push_back(statistics::median(effects.responses_of(both)));
      data.add({row.name, column.name, both.size(), medians.back()});
    }
  return medians;
}

double merit(const Effects& effects, const Axis& scale, double value) {
  return effects.higher_is_better ? scale.share(value) : 1 - scale.share(value);
}

void draw_colour_bar(Plot& plot, const Effects& effects, const Axis& scale, double top) {
  constexpr int steps = 32;
  constexpr double left = 30;
  constexpr double right = Plot::width - 30;
  for (int i = 0; i < steps; ++i) {
    // Each step runs on to the end under the next, which leaves no seams.
    const double along = (i + 0.5) / steps;
    plot.box({std::lerp(left, right, static_cast<double>(i) / steps), top}, {right, top + 6},
             shade(effects.higher_is_better ? along : 1 - along));
  }
  plot.frame_rows({left, top}, {right, top + 6}, scale);
}

Figure heat_map(const Effects& effects, Effect rows, Effect columns, const std::string& id,
                const std::string& subject) {
  if (widest_name(columns, 200) > widest_name(rows, 200)) std::swap(rows, columns);
  Csv data{rows.setting, columns.setting, "configurations", "median"};
  const std::vector<double> medians = cell_medians(effects, rows, columns, data);
  const Axis scale = response_axis(effects, medians);

  constexpr double cell_height = 15;
  const double left = std::max(20 + widest_name(rows, 76), 44.0);
  const double cell_width = (Plot::width - 4 - left) / static_cast<double>(columns.groups.size());
  const double name_width = widest_name(columns, 64);
  const bool slanted = name_width > cell_width - 2;
  const double bottom = 14 + cell_height * static_cast<double>(rows.groups.size());
  const double titles = bottom + (slanted ? 14 + 0.72 * name_width : 18);
  Plot plot(titles + 17 + Plot::axis_height);
  plot.text({2, 6}, fitted(rows.setting, Plot::width - 4));
  plot.text({(left + Plot::width) / 2, titles}, fitted(columns.setting, Plot::width - left),
            {"center"});

  for (std::size_t i = 0; i < medians.size(); ++i) {
    const std::size_t row = i / columns.groups.size();
    const std::size_t column = i % columns.groups.size();
    const Spot corner{left + cell_width * static_cast<double>(column),
                      14 + cell_height * static_cast<double>(row)};
    const Spot middle{corner.x + cell_width / 2, corner.y + cell_height / 2};
    if (column == 0)
      plot.text({left - 4, middle.y}, fitted(rows.groups[row].name, left - 6),
                {"right", "#444444"});
    if (row == 0)
      plot.text(
          {middle.x, bottom + (slanted ? 4 : 7)}, fitted(columns.groups[column].name, 64),
          {.align = slanted ? "right" : "center", .colour = "#444444", .angle = slanted ? 45 : 0});
    if (std::isnan(medians[i])) continue;
    const double share = merit(effects, scale, medians[i]);
    plot.box(corner, {corner.x + cell_width - 0.6, corner.y + cell_height - 0.6}, shade(share));
    if (const std::string value = rounded(medians[i]); text_width(value, 6.5) < cell_width - 1)
      plot.text(middle, value, {"center", share > 0.55 ? "#000000" : "#FFFFFF", 6.5});
  }
  draw_colour_bar(plot, effects, scale, titles + 11);
  return plot.finish(
      id,
      fmt::format("Median {} of {}, by {} and {}. Lighter is better, a dash is unsolved or "
                  "failed, and an empty cell was not tried.",
                  effects.response_title, subject, rows.setting, columns.setting),
      data);
}

/// An operator and its own parameter, or the parameters of two operators, never vary together.
bool vary_together(const Effects& effects, const Effect& one, const Effect& other) {
  Csv unused{""};
  const std::vector<double> medians = cell_medians(effects, one, other, unused);
  const auto filled =
      std::ranges::count_if(medians, [](double value) { return !std::isnan(value); });
  return static_cast<std::size_t>(filled) > std::max(one.groups.size(), other.groups.size());
}

}  // namespace

std::vector<Figure> setting_figures(const Analysis& analysis, const Effects& effects,
                                    const std::string& suffix, std::size_t maps) {
  const auto finite = [](double value) { return std::isfinite(value); };
  if (effects.settings.empty() || std::ranges::none_of(effects.responses, finite)) return {};
  const std::string subject =
      effects.search->method + " on " + analysis.problem->name +
      (effects.shared_seeds == 0
           ? ""
           : fmt::format(" (judged on the {} that all its configurations ran)",
                         counted(effects.shared_seeds, "seed")));
  std::vector<Figure> figures = {effects_figure(effects, "effects-" + suffix, subject)};
  if (effects.settings.size() > 1)
    figures.push_back(importance_figure(effects, "importance-" + suffix, subject));
  std::size_t drawn = 0;
  for (std::size_t second = 1; second < effects.settings.size(); ++second)
    for (std::size_t first = 0; first < second && drawn < maps; ++first) {
      const Effect one = best_groups(effects, effects.settings[first], 12);
      const Effect other = best_groups(effects, effects.settings[second], 12);
      if (vary_together(effects, one, other))
        figures.push_back(
            heat_map(effects, one, other, fmt::format("map{}-{}", ++drawn, suffix), subject));
    }
  for (Figure& figure : figures) {
    figure.detail = true;
    if (analysis.problem->validated && !figure.id.starts_with("importance"))
      figure.caption += analysis.note_on_guessing();
  }
  return figures;
}

}  // namespace brood::report
