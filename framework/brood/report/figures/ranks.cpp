#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "brood/report/figures/figures.hpp"
#include "brood/report/figures/plot.hpp"
#include "brood/report/wording.hpp"

namespace brood::report {
namespace {

using Shown = std::vector<const Contender*>;

/// The longest runs of neighbours of which no two differ, by their first and last.
std::vector<std::pair<std::size_t, std::size_t>> cliques(const Overall& overall,
                                                         const Shown& shown) {
  const auto joins = [&](std::size_t first, std::size_t next) {
    return std::ranges::none_of(std::span(shown).subspan(first, next - first),
                                [&](const Contender* own) {
                                  const Verdict verdict = overall.verdict(*own, *shown[next]);
                                  return verdict == Verdict::better || verdict == Verdict::worse;
                                });
  };
  std::vector<std::pair<std::size_t, std::size_t>> found;
  for (std::size_t first = 0, last = 0; first < shown.size(); ++first) {
    const std::size_t before = std::exchange(last, std::max(last, first));
    while (last + 1 < shown.size() && joins(first, last + 1)) ++last;
    if (last > std::max(before, first)) found.emplace_back(first, last);
  }
  return found;
}

/// Whole ranks, from 1 to a round number at or past the worst that is shown.
std::vector<double> rank_ticks(const Overall& overall, const Shown& shown) {
  const auto count = static_cast<double>(overall.friedman.mean_ranks.size());
  const double worst = count <= 10 ? count : std::ceil(shown.back()->mean_rank);
  double step = 1;
  for (int i = 0; worst / step > (worst < 10 ? 9 : 4); ++i) step *= i % 3 == 1 ? 2.5 : 2;
  std::vector<double> ticks = {1};
  for (int i = step == 1 ? 2 : 1; ticks.back() < worst || ticks.size() < 2; ++i)
    ticks.push_back(i * step);
  return ticks;
}

/// The name with its mean rank, on two lines if one would leave the axis too little room.
std::vector<std::string> caption_lines(const Contender& candidate) {
  constexpr double room = 132;
  const std::string text = fmt::format("{} ({})", candidate.name, brief(candidate.mean_rank));
  if (text_width(text) <= room) return {text};
  std::size_t space = text.rfind(' ');
  while (text_width(text.substr(0, space)) > room && text.find(' ') < space)
    space = text.rfind(' ', space - 1);
  return {fitted(text.substr(0, space), room), fitted(text.substr(space + 1), room)};
}

}  // namespace

Figure mean_rank_figure(const Overall& overall, const Palette& palette) {
  constexpr double axis_y = 18;
  constexpr double left = 10;
  constexpr double line_height = 8.5;
  constexpr double gap = 3;
  const Look ink{"#222222"};
  Shown shown = overall.shown;
  std::erase_if(shown, [](const Contender* own) { return !own->ranked(); });
  const auto bars = cliques(overall, shown);
  const std::vector<double> ticks = rank_ticks(overall, shown);
  std::vector<std::vector<std::string>> captions;
  double widest = text_width("Mean rank");
  double lines = 0;
  for (const Contender* own : shown)
    for (const std::string& line : captions.emplace_back(caption_lines(*own))) {
      widest = std::max(widest, text_width(line));
      ++lines;
    }
  const double names = Plot::width - 2 - widest;
  const double right = names - 10;
  const double unit = (right - left) / (ticks.back() - 1);
  const auto x = [&](double rank) { return right - (rank - 1) * unit; };

  const double first_row = axis_y + 12 + 5 * static_cast<double>(bars.size());
  const double height =
      first_row + line_height * lines + gap * static_cast<double>(captions.size());
  Plot plot(height);
  plot.frame({0, 0}, {Plot::width, height}, {}, {});
  plot.line({left, axis_y}, {right, axis_y}, ink, 0.6);
  for (const double tick : ticks) {
    plot.line({x(tick), axis_y}, {x(tick), axis_y - 3}, ink, 0.6);
    plot.text({x(tick), axis_y - 9}, grouped(tick), {.align = "center"});
  }
  plot.text({names, axis_y - 9}, "Mean rank");

  Csv data{"label", "mean_rank"};
  double row = first_row;
  for (std::size_t i = 0; i < shown.size(); ++i) {
    const Contender& own = *shown[i];
    Look look = palette.of(*own.entries.begin()->second.front()->configuration);
    look.dashes = "solid";
    plot.line({x(own.mean_rank), axis_y}, {x(own.mean_rank), row}, look, 0.8);
    plot.line({x(own.mean_rank), row}, {names - 3, row}, look, 0.8);
    plot.marker({x(own.mean_rank), axis_y}, look);
    for (const std::string& line : captions[i]) {
      plot.text({names, row}, line);
      row += line_height;
    }
    data.add({own.label, own.mean_rank});
    row += gap;
  }
  for (double y = axis_y + 8; const auto& [first, last] : bars) {
    plot.line({x(shown[first]->mean_rank) + 2, y}, {x(shown[last]->mean_rank) - 2, y}, ink, 2.2);
    y += 5;
  }
  const std::size_t others = overall.friedman.mean_ranks.size() - shown.size();
  return plot.finish(
      "mean-ranks",
      fmt::format("Mean ranks over {}, the best on the right. A bar joins those that no sign test "
                  "tells apart at the 5% level, after Holm's correction.{}",
                  counted(overall.problems, "problem"),
                  others == 0 ? ""
                              : " Not drawn: " + counted(others, "worse configuration") +
                                    " of the same methods."),
      data);
}

}  // namespace brood::report
