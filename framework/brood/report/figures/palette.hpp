#pragma once

#include <map>
#include <string>
#include <vector>

#include "brood/report/analysis.hpp"

namespace brood::report {

/// The most configurations that one figure draws as lines.
inline constexpr std::size_t most_lines = 7;

/// Dashes and markers repeat what the colour says, for print in greyscale.
struct Look {
  const char* colour = "#777777";
  const char* dashes = "solid";  ///< As gnuplot spells it.
  int marker = 7;                ///< gnuplot's point type.
};

/// Okabe and Ito's colour-blind-safe palette. A method that each problem draws only once keeps its
/// look throughout, whatever its settings; otherwise each of its configurations does.
class Palette {
 public:
  explicit Palette(const std::vector<Analysis>& analyses);

  /// Grey for a configuration that no figure draws as a line.
  Look of(const Configuration& configuration) const;

 private:
  std::string key_of(const Configuration& configuration) const;

  std::set<std::string> drawn_several_times_;
  std::map<std::string, std::size_t> looks_;
};

/// Viridis, from dark at 0 to light at 1, which keeps its order in greyscale.
std::string shade(double share);

}  // namespace brood::report
