#pragma once

#include <cstddef>
#include <vector>

#include "brood/core/parameters.hpp"

namespace brood {

/// When a run ends. The first limit that is reached ends it, and 0 is no limit.
struct Budget {
  double evaluations = 0;
  std::size_t generations = 0;
  std::size_t epochs = 0;
  double seconds = 0;
  bool stop_when_solved = false;
  std::vector<double> goal{};  ///< A loss that counts as solved, or empty.
  /// The most that choosing the model may cost, as a share of the evaluations; 0 for no limit.
  double model_selection_cost = 0;

  void declare(Parameters& parameters);
  /// Whether this parameter is one of the four limits.
  static bool is_limit(std::string_view name);
  /// A plan has generations or epochs, never both.
  std::size_t iterations() const { return generations + epochs; }
};

}  // namespace brood
