#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "brood/store/estimates.hpp"
#include "brood/store/pairwise.hpp"
#include "brood/store/test_family.hpp"

// Who ranks where on one problem, and which of the differences are more than chance. Everything
// here points into the Results.
namespace brood::store {

/// A configuration that the problem's ranking holds.
struct Entry {
  const Configuration* configuration = nullptr;
  std::size_t rank = 0;   ///< From 1; equals share the better one.
  std::string name;       ///< Its label, until a report shortens it.
  bool dropped = false;   ///< By a race, before it had all the seeds of the finalists.
  Estimate typical;       ///< Of the reported metric. Only featured entries have its interval.
  Estimate solving_time;  ///< The median.
  std::size_t solved = 0;
  std::size_t failed = 0;
  double evaluations = 0;  ///< Of the median run.
  double cpu_seconds = 0;  ///< Of the median run.

  std::size_t runs() const { return configuration->trials.size(); }
  const Estimate& tested(bool by_speed) const { return by_speed ? solving_time : typical; }
};

Entry entry_of(const ProblemResults& problem, const Configuration& configuration);

/// How one entry stands against another.
enum class Verdict { untested, better, worse, tie, inconclusive, too_few_runs };

/// "better", "too few seeds"; empty for untested.
const char* name_of(Verdict verdict);
/// The verdict from the other's side.
Verdict reversed(Verdict verdict);

struct Comparison : PairTest {
  const Entry* a = nullptr;  ///< The one that ranks higher.
  const Entry* b = nullptr;
  double p_adjusted = 1;
  Verdict verdict = Verdict::untested;  ///< Of a against b.
};

/// Its comparisons point at its entries, so it moves but is never copied.
struct Leaderboard {
  Leaderboard(const ProblemResults& problem_results, const Results& results);
  Leaderboard(Leaderboard&&) = default;

  const ProblemResults* problem;
  Measure reported;
  /// Whether the tests are on the evaluations to solve, and not on the reported metric. Even then,
  /// two entries that seldom solve the problem are tested on that metric.
  bool tests_speed = false;
  std::vector<Entry> entries;  ///< Best first.
  /// The best entry in focus, or else the leader. Tables set the others against it.
  const Entry* subject = nullptr;
  /// Those that tables show, in order of rank: all of up to 20. Of more, the subject and the best
  /// of each method and of each choice of operators.
  std::vector<const Entry*> featured;
  TestFamily family;
  std::vector<Comparison> comparisons;

  const Entry& leader() const { return entries.front(); }
  /// Entry::typical with its interval, featured or not.
  Estimate estimate(const Entry& entry) const;
  const Comparison* comparison(const Entry* one, const Entry* other) const;
  Verdict verdict(const Entry* one, const Entry* other) const;
  /// The entries that `one` was tested against, by its verdict against them.
  std::map<Verdict, std::vector<const Entry*>> rivals_of(const Entry* one) const;
  std::string tested_path(bool by_speed) const { return by_speed ? "solved_at" : reported.path(); }
  std::string tested_title(bool by_speed) const;

 private:
  void compare();

  std::map<std::pair<const Entry*, const Entry*>, std::size_t> places_;  ///< In `comparisons`.
};

/// "test accuracy", "training loss".
std::string title_of(const Measure& measure);

/// The featured entries as a table for the terminal, with what the tests say.
std::string leaderboard_text(const Leaderboard& board);

}  // namespace brood::store
