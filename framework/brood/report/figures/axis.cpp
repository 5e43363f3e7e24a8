#include "brood/report/figures/axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "brood/report/wording.hpp"
#include "brood/statistics/summary.hpp"

namespace brood::report {
namespace {

constexpr double most_steps = 5;

/// All ticks of an axis share one unit, which its `largest` value sets, and the decimals that
/// `step` needs.
std::string tick_text(double value, double step, double largest) {
  if (value == 0) return "0";
  int exponent = static_cast<int>(std::floor(std::log10(largest)));
  std::string unit = fmt::format("e{}", exponent);
  if (exponent >= -3 && exponent < 9) {
    exponent = exponent >= 6 ? 6 : exponent >= 4 ? 3 : 0;
    unit = std::string(exponent == 6 ? "M" : exponent == 3 ? "k" : "");
  }
  const int decimals = exponent - static_cast<int>(std::floor(std::log10(step) + 1e-9));
  return fmt::format("{:.{}f}{}", value / std::pow(10, exponent), std::max(decimals, 0), unit);
}

std::vector<Axis::Tick> linear_ticks(double low, double high) {
  std::vector<Axis::Tick> ticks;
  const double decade = std::pow(10, std::floor(std::log10((high - low) / most_steps)));
  for (const double factor : {1, 2, 5, 10, 20}) {
    const double step = factor * decade;
    const double first = std::ceil(low / step);
    const double count = std::floor(high / step) - first + 1;
    if (count > most_steps + 1) continue;
    ticks.clear();
    std::size_t letters = 0;
    for (int i = 0; i < count; ++i) {
      ticks.push_back(
          {(first + i) * step, tick_text((first + i) * step, step, std::max(-low, high))});
      letters += ticks.back().text.size() + 2;
    }
    if (letters <= 40) break;
  }
  return ticks;
}

std::vector<Axis::Tick> log_ticks(double low, double high) {
  std::vector<Axis::Tick> ticks;
  const double decades = std::log10(high / low);
  if (decades < 0.8) return linear_ticks(low, high);
  const auto stride = static_cast<int>(std::ceil(decades / (most_steps + 2)));
  const bool fine = decades < 2;
  for (auto power = static_cast<int>(std::floor(std::log10(low))); power <= std::log10(high);
       ++power)
    for (const int factor : {1, 2, 5}) {
      const double value = factor * std::pow(10, power);
      if (value < low || value > high || power % stride != 0 || (factor > 1 && !fine)) continue;
      ticks.push_back(
          {value, fine ? tick_text(value, value, high) : fmt::format("10^{{{}}}", power)});
    }
  return ticks;
}

void keep_finite(std::vector<double>& values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  std::ranges::sort(values);
}

/// A loss of exactly 0 has no place on a logarithmic axis, and goes to its edge.
bool wants_log(const std::vector<double>& sorted, Axis::Scale scale) {
  if (scale == Axis::Scale::linear || sorted.empty() || sorted.back() <= 0) return false;
  if (scale == Axis::Scale::log) return true;
  return sorted.front() >= 0 && sorted.back() > 30 * *std::ranges::upper_bound(sorted, 0.0);
}

}  // namespace

Axis Axis::covering(std::vector<double> values, Scale scale, std::string title) {
  keep_finite(values);
  Axis axis{.title = std::move(title), .log = wants_log(values, scale)};
  if (axis.log) std::erase_if(values, [](double value) { return value <= 0; });
  if (values.empty()) values = {0, 1};
  const double low = axis.log ? std::log(values.front()) : values.front();
  const double high = axis.log ? std::log(values.back()) : values.back();
  const double size = axis.log ? 1 : std::max(std::abs(low), std::abs(high));
  const double padding = size == 0                   ? 1
                         : high - low < 1e-11 * size ? 0.02 * size
                                                     : 0.04 * (high - low);

  axis.low = axis.log ? std::exp(low - padding) : low - padding;
  axis.high = axis.log ? std::exp(high + padding) : high + padding;
  axis.ticks = (axis.log ? log_ticks : linear_ticks)(axis.low, axis.high);
  return axis;
}

Axis Axis::covering_most(std::vector<double> values, Scale scale, std::string title) {
  keep_finite(values);
  const bool log = wants_log(values, scale);
  const double low = statistics::quantile(values, 0.15);
  const double high = statistics::quantile(values, 0.85);
  const double reach = 8 * (high - low);
  if (!log && reach > 0)
    std::erase_if(values,
                  [&](double value) { return value < low - reach || value > high + reach; });
  return covering(std::move(values), log ? Scale::log : Scale::linear, std::move(title));
}

double Axis::clamp(double value) const { return std::clamp(value, low, high); }

double Axis::share(double value) const {
  if (log) return std::log(clamp(value) / low) / std::log(high / low);
  return (clamp(value) - low) / (high - low);
}

}  // namespace brood::report
