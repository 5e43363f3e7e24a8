#include "brood/report/figures/line_chart.hpp"

#include <algorithm>
#include <cmath>

namespace brood::report {
namespace {

/// Places the legend below `top`, in as many columns as fit. Returns its height, and draws it if
/// there is a plot.
double legend(Plot* plot, const std::vector<Series>& all, const Palette& palette, double top) {
  constexpr double sample = 22;
  constexpr double row_height = 10;
  double widest = 0;
  for (const Series& series : all) widest = std::max(widest, text_width(series.name));
  const double column_width = std::min(sample + 4 + widest + 8, Plot::width - 8);
  const auto most_columns = static_cast<std::size_t>((Plot::width - 8) / column_width);
  const std::size_t rows = (all.size() + most_columns - 1) / most_columns;
  const std::size_t columns = (all.size() + rows - 1) / rows;
  const double left = (Plot::width - static_cast<double>(columns) * column_width + 8) / 2;
  for (std::size_t i = 0; plot != nullptr && i < all.size(); ++i) {
    const std::size_t row = i / columns;
    const Spot at{left + static_cast<double>(i % columns) * column_width,
                  top + 7 + static_cast<double>(row) * row_height};
    const Look look = palette.of(*all[i].configuration);
    plot->line(at, {at.x + sample, at.y}, look, 1.1);
    plot->marker({at.x + sample / 2, at.y}, look);
    plot->text({at.x + sample + 4, at.y}, fitted(all[i].name, Plot::width - sample - 16));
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

}  // namespace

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
    plot.band(series.band, palette.of(*series.configuration));
  }
  for (double place = 0; const Series& series : all) {
    const Look look = palette.of(*series.configuration);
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

}  // namespace brood::report
