#pragma once

#include <string>
#include <vector>

#include "brood/report/wording.hpp"
#include "brood/store/leaderboard.hpp"

namespace brood::report {

/// One method's search for its settings on one problem.
struct Search {
  std::string method;
  std::vector<const Configuration*> tried;
  std::size_t trials = 0;
  double evaluations = 0;
  double cpu_seconds = 0;
  const Entry* best = nullptr;
};

/// A problem's leaderboard, with short names for its featured entries and what tuning took.
struct Analysis : Leaderboard {
  Analysis(const ProblemResults& problem_results, const Results& results, std::string own_slug);

  std::string slug;              ///< Unique, and safe in a file name, a link and a LaTeX label.
  std::vector<Search> searches;  ///< One for each method, best first.

  const Entry* best_of(TrainerFamily trainers) const;
  /// The featured entries, shared among up to three figures of at most `size` each. The subject is
  /// in all of them, and the best of each method comes before the second of any.
  std::vector<std::vector<const Entry*>> panels(std::size_t size) const;
  /// A sentence for a caption that accounts for every entry but these; empty if there is none.
  std::string note_on_others(const std::vector<const Entry*>& drawn) const;
  /// " Guessing scores 0.52." if the reported metric is an accuracy; otherwise empty.
  std::string note_on_guessing() const;
};

/// They point into the results.
std::vector<Analysis> analyse(const Results& results);

std::vector<std::string> names_of(const std::vector<const Entry*>& entries);

}  // namespace brood::report
