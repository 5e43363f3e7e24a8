#include "brood/report/figures/plot.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "brood/report/wording.hpp"

namespace brood::report {
namespace {

/// A gnuplot string. Whatever could end it, run a command or expand is written as an octal code,
/// of which gnuplot reads four digits if the first is 0.
std::string quoted(const std::string& text) {
  std::string result = "\"";
  for (const char letter : one_line(text)) {
    // Its SVG terminal would pass "&#x" on as markup; a word joiner keeps the two apart unseen.
    if (letter == '#' && result.back() == '&') result += "\u2060";
    if (std::string_view("\"'`\\@$").find(letter) == std::string_view::npos)
      result += letter;
    else
      result += fmt::format("\\{:0{}o}", static_cast<int>(letter), letter < '@' ? 4 : 3);
  }
  return result + '"';
}

std::string axis_commands(char name, const Axis& axis) {
  // Rounded as the data is, so that a value clamped to an end stays inside.
  std::string commands = fmt::format("set {}range [{:.15g}:{:.15g}]\n", name, axis.low, axis.high);
  if (axis.log) commands += fmt::format("set logscale {}\n", name);
  if (axis.ticks.empty()) return commands + fmt::format("unset {}tics\n", name);
  std::vector<std::string> ticks;
  ticks.reserve(axis.ticks.size());
  for (const Axis::Tick& tick : axis.ticks)
    ticks.push_back(fmt::format("'{}' {:.15g}", tick.text, tick.value));
  return commands + fmt::format(
                        "set {0}tics out nomirror scale 0.5, 0 offset {1} textcolor rgb "
                        "'#444444' ({2})\nset grid {0}tics back lt 1 lc rgb '#E4E4E4' lw 0.5\n",
                        name, name == 'x' ? "0, 0.1" : "0.5, 0", fmt::join(ticks, ", "));
}

double letter_width(std::string_view letter) {
  if (letter.size() > 1) return letter.size() == 2 ? 0.72 : 1.05;
  if (std::string_view(" .,:;'|!()[]ijlftr-/I").find(letter) != std::string_view::npos) return 0.38;
  if (std::string_view("mwMW@%").find(letter) != std::string_view::npos) return 0.98;
  const bool wide = (letter >= "A" && letter <= "Z") ||
                    std::string_view("=+<>#&~^").find(letter) != std::string_view::npos;
  return wide ? 0.8 : 0.63;
}

}  // namespace

void Plot::frame(Spot top_left, Spot bottom_right, const Axis& x, const Axis& y) {
  commands_ += fmt::format(
      "set lmargin at screen {:.4f}\nset rmargin at screen {:.4f}\n"
      "set tmargin at screen {:.4f}\nset bmargin at screen {:.4f}\n"
      "set border {} back lc rgb '#444444' lw 0.6\n",
      top_left.x / width, bottom_right.x / width, 1 - top_left.y / height_,
      1 - bottom_right.y / height_, (x.ticks.empty() ? 0 : 1) + (y.ticks.empty() ? 0 : 2));
  commands_ += axis_commands('x', x) + axis_commands('y', y);
  const std::string title = fitted(x.title, width - 4);
  const double middle =
      std::min((top_left.x + bottom_right.x) / 2, width - 2 - text_width(title) / 2);
  text({middle, bottom_right.y + axis_height - 6}, title, {.align = "center"});
  text({6, (top_left.y + bottom_right.y) / 2}, y.title, {.align = "center", .angle = 90});
}

void Plot::frame_rows(Spot top_left, Spot bottom_right, const Axis& x) {
  frame(top_left, bottom_right, x, {.low = bottom_right.y, .high = top_left.y});
}

void Plot::layer(const Points& points, const std::string& style) {
  if (points.empty()) return;
  const std::string name = fmt::format("$layer{}", layers_.size() + 1);
  data_ += name + " << END\n";
  for (const auto& point : points) data_ += fmt::format("{:.15g}\n", fmt::join(point, " "));
  data_ += "END\n";
  layers_.push_back(name + " " + style);
}

void Plot::band(const Points& points, const Look& look) {
  layer(points, fmt::format("using 1:2:3 with filledcurves fc rgb '{}' "
                            "fs transparent solid 0.14 noborder",
                            look.colour));
}

void Plot::curve(const Points& points, const Look& look) {
  layer(points,
        fmt::format("using 1:2 with lines lc rgb '{}' dt {} lw 1.1", look.colour, look.dashes));
}

void Plot::marks(const Points& points, const Look& look, double size, bool faint) {
  layer(points, fmt::format("using 1:2 with points lc rgb '#{}{}' pt {} ps {} * marker lw 0.7",
                            faint ? "60" : "", look.colour + 1, look.marker, size));
}

void Plot::text(Spot at, const std::string& content, const Lettering& lettering) {
  if (content.empty()) return;
  commands_ += fmt::format(
      "set label {} at {} {} rotate by {} font ',{}' textcolor rgb '{}' noenhanced front\n",
      quoted(content), screen(at), lettering.align, lettering.angle, lettering.size,
      lettering.colour);
}

void Plot::line(Spot from, Spot to, const Look& look, double thickness) {
  commands_ += fmt::format("set arrow from {} to {} nohead lc rgb '{}' dt {} lw {} front\n",
                           screen(from), screen(to), look.colour, look.dashes, thickness);
}

void Plot::marker(Spot at, const Look& look, double size) {
  // A label's point size is fixed when it is set, so these are set again for each terminal.
  markers_ +=
      fmt::format("set label {} '' at {} point lc rgb '{}' pt {} ps {} * marker lw 0.7 front\n",
                  ++last_marker_, screen(at), look.colour, look.marker, size);
}

void Plot::box(Spot top_left, Spot bottom_right, const std::string& colour) {
  commands_ +=
      fmt::format("set object rectangle from {} to {} fc rgb '{}' fs solid noborder noclip\n",
                  screen(top_left), screen(bottom_right), colour);
}

std::string Plot::screen(Spot spot) const {
  return fmt::format("screen {:.4f}, {:.4f}", spot.x / width, 1 - spot.y / height_);
}

Figure Plot::finish(std::string id, std::string caption, const Csv& data) const {
  const std::string plot =
      layers_.empty() ? "plot NaN\n" : fmt::format("plot {}\n", fmt::join(layers_, ", \\\n     "));
  std::string script = fmt::format(
      "# Redraw with: gnuplot {0}.gp\nreset\nset encoding utf8\nunset key\n{1}{2}\n"
      "set terminal svg size {5:.0f}, {6:.0f} font 'Helvetica,7.5' fontscale 2 linewidth 2 "
      "background '#FFFFFF'\nset output '{0}.svg'\nmarker = 1.05\n{3}{4}\n"
      "set terminal pdfcairo size {7:.4f}in, {8:.4f}in font 'Helvetica,7.5' fontscale 0.75 "
      "linewidth 2 dashlength 2\n"
      "set output '{0}.pdf'\nmarker = 0.5\n{3}{4}unset output\n",
      id, data_, commands_, markers_, plot, 2 * width, 2 * height_, width / 72, height_ / 72);
  return {std::move(id), std::move(caption), std::move(script), data.text()};
}

double text_width(const std::string& text, double size) {
  double width = 0;
  for (const std::string_view letter : characters(text)) width += letter_width(letter);
  return width * size;
}

std::string fitted(const std::string& text, double width, double size) {
  std::string result = text;
  for (std::size_t most = std::min<std::size_t>(text.size(), 120);
       most > 2 && text_width(result, size) > width; --most)
    result = abridged(text, most);
  return result;
}

}  // namespace brood::report
