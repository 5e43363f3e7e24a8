#pragma once

#include <string>
#include <vector>

#include "brood/report/figures/plot.hpp"

namespace brood::report {

struct Series {
  std::string name;
  const Configuration* configuration = nullptr;  ///< Whose look it has.
  Plot::Points line;
  Plot::Points band;
};

/// With a legend below. The first series is drawn on top.
Plot line_chart(std::vector<Series> all, const Axis& x, const Axis& y, const Palette& palette);

/// Every x of the lines and the bands, or every y.
std::vector<double> coordinates(const std::vector<Series>& all, bool vertical);

}  // namespace brood::report
