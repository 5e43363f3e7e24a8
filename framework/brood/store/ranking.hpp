#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "brood/records/record.hpp"

// The one rule that ranks the configurations of a problem, for racing, for the choice of winners
// and for reports. It never sees a test score.
namespace brood {

/// The cost of what failed, was never solved, or does not apply.
inline constexpr double worst_cost = std::numeric_limits<double>::infinity();

/// One metric on one part of the data, such as test.accuracy.
struct Measure {
  records::Part part = records::Part::train;
  std::string name = "loss";
  records::Direction direction = records::Direction::lower;

  std::string path() const { return name_of(part) + ("." + name); }
  Measure on(records::Part other) const { return {other, name, direction}; }
  bool higher_is_better() const { return direction == records::Direction::higher; }
  /// Turns a value into a cost, for which lower is better, or a cost back into a value.
  double flip(double value) const { return higher_is_better() ? -value : value; }
  /// The record's value, or the worst possible (an infinity) if it has none.
  double of(const records::Record& record) const;

  bool operator==(const Measure&) const = default;
};

/// What to report of a record: its objective, or else accuracy, r2, return or loss, on the first of
/// its test, validation and training rows that it has. For a failed record that is train.loss.
Measure headline_of(const records::Record& record);

/// All that ranking needs of a trial. Lower is better throughout.
struct TrialScore {
  /// In each unit of a budget: evaluations, generations (the first population too), epochs, steps
  /// and seconds.
  using Effort = std::array<double, 5>;

  std::uint64_t seed = 0;
  bool failed = false;
  double solved_at = worst_cost;
  Effort used{};
  Effort allowed{};                     ///< 0 where there is no limit.
  double validation_cost = worst_cost;  ///< Measure::flip of the headline metric.
  double validation_loss = worst_cost;
  double train_loss = worst_cost;

  bool solved() const { return solved_at != worst_cost; }
  double evaluations() const { return used[0]; }
};

TrialScore score_of(const records::Record& record);

/// The evaluations that a configuration's budget comes to. A limit in another unit is converted at
/// the rate of the trials that did not fail.
double whole_budget(std::span<const TrialScore> trials);
/// The evaluations until the trial solved the problem or ended. A failure costs the whole `budget`.
double spent_by(const TrialScore& trial, double budget);

/// The interquartile mean of costs. It is the worst if that of the failed trials is part of it.
double typical_cost(std::span<const double> costs);

/// How good a configuration is on one problem: the lesser Standing is the better, and each member
/// breaks the ties of those before it. Without validation rows the first two are always equal.
/// Costs and losses are interquartile means over the trials, a failed one counting as the worst.
struct Standing {
  double validation_cost = worst_cost;
  double validation_loss = worst_cost;
  bool mostly_failed = true;
  /// What all trials spent, divided by the number that solved the problem.
  double expected_evaluations = worst_cost;
  double train_loss = worst_cost;
  double failed_share = 1;

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the comparison with 0 for a pointer.
  auto operator<=>(const Standing&) const = default;
};

/// Does not depend on the order of the trials.
Standing standing_of(std::span<const TrialScore> trials);
inline Standing standing_of(const TrialScore& trial) { return standing_of({&trial, 1}); }

/// From 1 for the best, equals sharing their mean rank. The ranks on one seed, or on one problem,
/// are a block of statistics::friedman.
std::vector<double> ranks_of(std::span<const Standing> standings);

}  // namespace brood
