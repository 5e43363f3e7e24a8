#pragma once

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "brood/report/analysis.hpp"
#include "brood/statistics/friedman.hpp"

namespace brood::report {

/// A row of the overview: a configuration if there are few, and otherwise a method, or a method
/// with one choice of operators.
struct Contender {
  std::string label;
  std::string name;  ///< Short enough for a table.
  bool focus = false;
  std::map<const Analysis*, std::vector<const Entry*>> entries;  ///< Best first.
  double mean_rank = NAN;  ///< NaN unless it is in the ranking across problems.
  std::size_t firsts = 0;

  bool ranked() const { return !std::isnan(mean_rank); }
  /// Null if it did not run there.
  const Entry* best_on(const Analysis& analysis) const;
};

/// The sign test of two contenders over the problems.
struct OverallComparison {
  const Contender* a = nullptr;  ///< The one with the better mean rank.
  const Contender* b = nullptr;
  statistics::Wins wins;  ///< Of a.
  double p_adjusted = 1;
  Verdict verdict = Verdict::inconclusive;  ///< Of a against b.
};

/// The view across problems. Settings are chosen on validation scores; ranks are of test scores.
/// It points into the analyses and into itself, so it moves but is never copied.
struct Overall {
  explicit Overall(const std::vector<Analysis>& analyses);
  Overall(Overall&&) = default;

  std::string noun;                   ///< "configuration" or "method".
  std::vector<Contender> contenders;  ///< By mean rank, or else by rank on the first problem.
  /// All of them, unless they are very many settings of one method.
  std::vector<const Contender*> shown;

  /// How many problems are ranked, counting those on one table once. 0 if there is no ranking.
  std::size_t problems = 0;
  std::vector<std::string> left_out;  ///< The problems or contenders that the ranking lacks.
  statistics::Friedman friedman;
  /// False if some contender was chosen on all the runs that rank it. Then nothing is tested.
  bool testable = true;
  TestFamily family;
  std::vector<OverallComparison> comparisons;

  Verdict verdict(const Contender& one, const Contender& other) const;

 private:
  void rank(const std::vector<Analysis>& analyses);
  void compare(const std::vector<std::vector<double>>& blocks);
};

}  // namespace brood::report
