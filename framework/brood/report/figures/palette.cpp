#include "brood/report/figures/palette.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace brood::report {
namespace {

constexpr std::array colours = {"#0072B2", "#D55E00", "#009E73", "#222222",
                                "#CC79A7", "#E69F00", "#56B4E9"};
constexpr std::array dashes = {"solid", "(6,3)", "(1.5,2.5)", "(7,2.5,1.5,2.5)", "solid", "(3,3)"};
constexpr std::array markers = {7, 5, 9, 13, 11, 6, 4, 8};

}  // namespace

Palette::Palette(const std::vector<Analysis>& analyses) {
  std::vector<std::vector<const Entry*>> figures;
  for (const Analysis& analysis : analyses) {
    std::set<std::string> methods;
    for (const Entry* entry : analysis.featured)
      if (!methods.insert(entry->configuration->method).second)
        drawn_several_times_.insert(entry->configuration->method);
    std::ranges::move(analysis.panels(most_lines), std::back_inserter(figures));
  }
  std::map<std::string, std::set<std::string>> drawn_with;
  for (const auto& figure : figures)
    for (const Entry* one : figure)
      for (const Entry* other : figure)
        drawn_with[key_of(*one->configuration)].insert(key_of(*other->configuration));

  // Past seven, a colour comes back with another marker, and if possible in other figures.
  std::array<std::size_t, colours.size()> uses{};
  for (const auto& figure : figures)
    for (const Entry* entry : figure) {
      const std::string key = key_of(*entry->configuration);
      if (looks_.contains(key)) continue;
      auto costs = uses;
      for (const std::string& other : drawn_with[key])
        if (looks_.contains(other)) costs[looks_[other] % colours.size()] += drawn_with.size();
      const std::size_t colour = std::ranges::min_element(costs) - costs.begin();
      looks_[key] = colour + colours.size() * uses[colour]++;
    }
}

std::string Palette::key_of(const Configuration& configuration) const {
  return drawn_several_times_.contains(configuration.method) ? "label " + configuration.label
                                                             : "method " + configuration.method;
}

Look Palette::of(const Configuration& configuration) const {
  const auto found = looks_.find(key_of(configuration));
  if (found == looks_.end()) return {};
  const std::size_t look = found->second;
  return {colours[look % colours.size()], dashes[look % dashes.size()],
          markers[look % markers.size()]};
}

std::string shade(double share) {
  constexpr std::array<std::array<double, 3>, 5> stops = {
      {{68, 1, 84}, {59, 82, 139}, {33, 145, 140}, {94, 201, 98}, {253, 231, 37}}};
  const double place = std::clamp(share, 0.0, 1.0) * (stops.size() - 1);
  const auto below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  std::string colour = "#";
  for (std::size_t i = 0; i < 3; ++i)
    colour += fmt::format("{:02X}", std::lround(std::lerp(stops[below][i], stops[below + 1][i],
                                                          place - static_cast<double>(below))));
  return colour;
}

}  // namespace brood::report
