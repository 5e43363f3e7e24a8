#include "brood/report/tidy.hpp"

#include <cmath>

#include "brood/report/names.hpp"
#include "brood/report/writers/csv.hpp"

namespace brood::report {
namespace {

const char* better_of(Verdict verdict) {
  return verdict == Verdict::better ? "a" : verdict == Verdict::worse ? "b" : "";
}

void add_summary(Csv& csv, const Analysis& analysis, const Entry& entry) {
  const ProblemResults& problem = *analysis.problem;
  const Configuration& own = *entry.configuration;
  const std::vector<double> scores = scores_of(problem, own);
  const auto runs = static_cast<double>(entry.runs());
  const double solved = problem.solvable ? static_cast<double>(entry.solved) : NAN;
  const statistics::Interval success =
      problem.solvable ? statistics::success_interval(solved, runs) : statistics::Interval{};
  // Tuning can have very many configurations, and intervals are nearly all of the work.
  const bool ranked = entry.rank > 0;
  const Estimate typical = ranked ? analysis.estimate(entry) : entry.typical;
  const Estimate median =
      ranked ? median_estimate(problem, own) : Estimate{statistics::median(scores)};
  const Estimate expected =
      ranked ? expected_evaluations(own) : Estimate{own.standing.expected_evaluations};
  // clang-format off
  csv.add({problem.name, own.label, own.method, name_of(own.stage),
           entry.rank > 0 ? static_cast<double>(entry.rank) : NAN, entry.runs(), entry.failed,
           analysis.reported.path(),
           typical.value, typical.interval.low, typical.interval.high,
           median.value, median.interval.low, median.interval.high,
           statistics::mean(scores), statistics::standard_deviation(scores),
           problem.headline.flip(own.standing.validation_cost),
           solved, solved / runs, success.low, success.high,
           expected.value, expected.interval.low, expected.interval.high,
           entry.evaluations, entry.cpu_seconds, problem.guessing.value_or(NAN)});
  // clang-format on
}

}  // namespace

std::string summary_csv(const std::vector<Analysis>& analyses) {
  // clang-format off
  Csv csv{"problem", "label", "method", "stage",
          "rank", "runs", "failed",
          "metric",
          "iqm", "iqm_low", "iqm_high",
          "median", "median_low", "median_high",
          "mean", "standard_deviation",
          "validation",
          "solved", "success_rate", "success_rate_low", "success_rate_high",
          "expected_evaluations", "expected_evaluations_low", "expected_evaluations_high",
          "evaluations", "cpu_seconds", "guessing"};
  // clang-format on
  for (const Analysis& analysis : analyses) {
    std::set<const Configuration*> ranked;
    for (const Entry& entry : analysis.entries) {
      add_summary(csv, analysis, entry);
      ranked.insert(entry.configuration);
    }
    for (const Configuration& own : analysis.problem->configurations)
      if (!ranked.contains(&own)) add_summary(csv, analysis, entry_of(*analysis.problem, own));
  }
  return csv.text();
}

std::string comparisons_csv(const std::vector<Analysis>& analyses) {
  Csv csv{"problem",    "a",   "b",    "metric", "test",   "p_value",
          "p_adjusted", "a12", "runs", "better", "verdict"};
  for (const Analysis& analysis : analyses)
    for (const Comparison& own : analysis.comparisons)
      csv.add({analysis.problem->name, own.a->configuration->label, own.b->configuration->label,
               analysis.tested_path(own.by_speed), own.test, own.p_value, own.p_adjusted, own.a12,
               own.runs, better_of(own.verdict), name_of(own.verdict)});
  return csv.text();
}

std::string across_problems_csv(const Overall& overall) {
  Csv csv{"a", "b", "wins", "losses", "problems", "p_value", "p_adjusted", "better"};
  for (const OverallComparison& own : overall.comparisons)
    csv.add({own.a->label, own.b->label, own.wins.wins, own.wins.losses, overall.problems,
             own.wins.p_value(), own.p_adjusted, better_of(own.verdict)});
  return csv.text();
}

}  // namespace brood::report
