#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "brood/statistics/precision.hpp"
#include "brood/store/ranking.hpp"
#include "brood/store/results.hpp"

// The results of one or more sweeps, grouped by problem and configuration. The terminal's
// leaderboard and the report are both made from this.
namespace brood::store {

using records::Curve;
using records::Part;
using records::Stage;

struct Trial {
  TrialScore score;
  double headline = 0;  ///< The problem's headline metric; its worst value if the trial failed.
  double cpu_seconds = 0;
  Curve curve;
  bool improved = true;  ///< False if it returned its first model. Records of 0.1 do not say.

  double evaluations() const { return score.evaluations(); }
};

/// The value of a setting.
struct Level {
  std::string text;
  std::optional<double> number;

  bool operator==(const Level&) const = default;
};

/// By dotted name, such as mutation.sigma.
using Settings = std::map<std::string, Level>;

/// The trials of one configuration on one problem in one stage.
struct Configuration {
  std::string label;
  std::string method;
  /// The method with the operators that it varies, such as "ga crossover=sbx".
  std::string variant;
  std::set<std::string> components;  ///< The names of its trainer and operators.
  /// From 1, among its method's labels on all problems. It stands in for a label that is too long.
  std::size_t number = 0;
  Stage stage = Stage::main;
  TrainerFamily family = TrainerFamily::other;
  /// Whether it is tested against all the others. At first: whether it runs the user's own code.
  bool focus = false;
  Settings varied;
  Settings settings;          ///< The network, the trainer and the budget.
  std::vector<Trial> trials;  ///< By seed.
  /// The values of each of ProblemResults::other_metrics, in the trials that have one.
  std::map<std::string, std::vector<double>> other_metrics;
  Standing standing;
};

/// Where the test rows of a problem's seeds come from.
struct TestRows {
  enum class Source {
    fresh,      ///< Each seed draws new ones, or the problem has none.
    resampled,  ///< Each seed draws them from one table, so they overlap.
    fixed       ///< All seeds share them.
  };

  Source source = Source::fresh;
  double rows = 0;     ///< All that are ever tested; 0 if the records do not say.
  double overlap = 0;  ///< If resampled: a split's test rows divided by its other rows.
};

struct ProblemResults {
  std::string name;
  /// Equal for problems that differ only in their network or in how one table is used, and so are
  /// not independent evidence.
  std::string source;
  Measure headline;
  std::vector<Measure> other_metrics;  ///< Those besides the headline and the loss.
  std::optional<double> guessing;      ///< The accuracy of always answering the commonest class.
  bool solvable = false;
  bool validated = false;  ///< Whether it has validation data.
  bool loss_is_minus_return = false;
  TestRows test_rows;
  statistics::Precision loss_precision;
  std::set<std::string> notes;  ///< On its data.
  Settings settings;
  std::vector<Configuration> configurations;  ///< By label and stage.

  statistics::Precision precision_of(const Measure& measure) const;
};

struct SampledRange {
  double low = 0;
  double high = 0;
  bool log = false;
};

struct Results {
  std::vector<ProblemResults> problems;  ///< By name.
  std::vector<StudyInfo> experiments;
  std::map<std::string, std::set<std::string>> environment;  ///< The values seen for each key.
  std::map<std::string, std::size_t> errors;                 ///< Failed trials by reason.
  std::set<std::string> plugins;                             ///< Paths.
  std::vector<std::string> focus_names;                      ///< As given to focus_on.
  std::size_t trials = 0;
  std::size_t failed = 0;
  double cpu_seconds = 0;

  /// None if the setting was not drawn from a range, or if several experiments have the method.
  std::optional<SampledRange> range_of(const std::string& method, const std::string& setting) const;
  bool has_race() const;

  /// Moves the focus to the configurations with these names. Each is a method, or else a label, or
  /// else the name of an operator or a trainer. Throws InputError for one that is none of them.
  void focus_on(const std::vector<std::string>& names);
};

/// One value for each trial, by a member pointer or a function.
template <class Read>
auto column(const Configuration& configuration, Read read) {
  std::vector<std::remove_cvref_t<std::invoke_result_t<Read, const Trial&>>> values;
  values.reserve(configuration.trials.size());
  for (const Trial& trial : configuration.trials) values.push_back(std::invoke(read, trial));
  return values;
}

}  // namespace brood::store
