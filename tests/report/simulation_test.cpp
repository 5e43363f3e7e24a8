// Seeded simulations of whole analyses. With no true difference, each kind of claim may be made 5%
// of the time, and each interval must cover 93%. Each case also tries the naive method, which must
// fail the same bound. `test_report -s` shows the rates.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "brood/core/random.hpp"
#include "brood/report/findings.hpp"
#include "brood/statistics/comparison.hpp"
#include "brood/store/collector.hpp"
#include "support/catch.hpp"

namespace brood::report {
namespace {

using records::Direction;
using records::Record;
using records::Scores;

constexpr int scale = 1;  ///< Multiplies the repeats.

/// How often something happened.
struct Rate {
  void add(bool happened) {
    ++repeats;
    count += happened ? 1 : 0;
  }
  double share() const { return count / repeats; }
  /// 5%, and two standard errors of the simulation.
  double allowed() const { return 0.05 + 2 * std::sqrt(0.05 * 0.95 / repeats); }

  double count = 0;
  double repeats = 0;
};

Record trial(const std::string& problem, const std::string& label, std::uint64_t seed) {
  return {.config = {.problem = {problem}},
          .seed = seed,
          .evaluations = 1000,
          .train = Scores{{{"loss", 1, Direction::lower}}},
          .names = records::Names{problem, label, label}};
}

Record scored(Record record, double validation, double test, const char* metric = "return") {
  record.validation = Scores{{{metric, validation, Direction::higher}}};
  record.test = Scores{{{metric, test, Direction::higher}}};
  return record;
}

/// On training rows alone. A run with a low loss solves the problem, and sooner the lower it is.
Record trained(Record record, double loss, double solved_below) {
  record.train = Scores{{{"loss", loss, Direction::lower}}};
  record.solvable = true;
  if (loss < solved_below) record.solved_at = std::ceil(1000 * loss / solved_below);
  return record;
}

Results results_of(const std::vector<Record>& all) {
  Collector collector;
  for (const Record& record : all) collector.add(record);
  return std::move(collector).finish({});
}

template <class Comparisons>
bool claims(const Comparisons& comparisons) {
  return std::ranges::any_of(comparisons, [](const auto& own) {
    return own.verdict == Verdict::better || own.verdict == Verdict::worse;
  });
}

bool covers(const statistics::Interval& interval, double truth) {
  return interval.low <= truth && truth <= interval.high;
}

/// Two classifiers on one table of 150 rows. Each is right on a row with its own chance, mostly by
/// the luck of the row and partly by that of the seed. A seed tests on 30 rows.
std::vector<Record> table_trials(Random& random, std::array<float, 2> chances, bool resampled) {
  std::array<std::array<bool, 150>, 2> right{};
  for (const int method : {0, 1})
    for (bool& row : right[method]) row = random.chance(chances[method]);
  std::vector<int> rows(150);
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<Record> all;
  for (int seed = 0; seed < 20; ++seed) {
    if (resampled) random.shuffle(std::span(rows));
    for (const int method : {0, 1}) {
      double count = 0;
      for (int i = 0; i < 30; ++i)
        count +=
            (random.chance(0.8F) ? right[method][rows[i]] : random.chance(chances[method])) ? 1 : 0;
      all.push_back(scored(trial("t", method == 0 ? "a" : "b", seed), 0.5, count / 30, "accuracy"));
      all.back().data = {.splits = {{90, 30, 30}}, .resampled = resampled};
    }
  }
  return all;
}

}  // namespace

TEST_CASE("Twelve copies of one method are seldom told apart, although the best is picked") {
  const double solved_below = GENERATE(0.0, 0.7);  // Never, and for about a third of the runs.
  Rate any, in_focus, naive, naive_focus;
  for (int repeat = 0; repeat < 250 * scale; ++repeat) {
    Random random(repeat, Purpose::statistics);
    std::vector<Record> all;
    all.reserve(240);
    for (int i = 0; i < 12 * 20; ++i)
      all.push_back(trained(trial("p", "copy" + std::to_string(i / 20), i % 20),
                            std::exp(random.normal()), solved_below));
    Results results = results_of(all);
    const Leaderboard board(results.problems[0], results);
    any.add(claims(board.comparisons));
    naive.add(std::ranges::any_of(board.comparisons, [&](const Comparison& own) {
      return own.a == &board.leader() && 11 * own.p_value < significance;
    }));

    results.focus_on({"copy0"});
    const Leaderboard focused(results.problems[0], results);
    in_focus.add(claims(focused.comparisons));
    naive_focus.add(std::ranges::min(focused.comparisons, {}, &Comparison::p_value).p_value <
                    significance);
  }
  CAPTURE(solved_below);
  CHECK(any.share() <= any.allowed());
  CHECK(in_focus.share() <= in_focus.allowed());
  CHECK(naive.share() > naive.allowed());
  CHECK(naive_focus.share() > naive_focus.allowed());
}

TEST_CASE("Two copies with tied scores are seldom told apart, paired or not") {
  const int seed_offset = GENERATE(0, 100);
  Rate claimed, naive;
  for (int repeat = 0; repeat < 400 * scale; ++repeat) {
    Random random(repeat, Purpose::statistics);
    std::vector<Record> all;
    all.reserve(24);
    for (int i = 0; i < 24; ++i)
      all.push_back(scored(trial("p", i < 12 ? "a" : "b", i < 12 ? i : i - 12 + seed_offset),
                           random.normal(), std::round(random.normal())));
    const Results results = results_of(all);
    const Leaderboard board(results.problems[0], results);
    REQUIRE(board.comparisons[0].paired == (seed_offset == 0));
    claimed.add(claims(board.comparisons));
    naive.add(std::abs(board.comparisons[0].a12 - 0.5) > 0.14);  // A "medium" effect.
  }
  CAPTURE(seed_offset);
  CHECK(claimed.share() <= claimed.allowed());
  CHECK(naive.share() > naive.allowed());
}

TEST_CASE("On one table, tests and intervals hold for new data") {
  const auto [resampled, format_1] =
      GENERATE(std::pair(true, false), std::pair(true, true), std::pair(false, false));
  Rate claimed, covered, median_covered, naive_claimed, naive_covered;
  for (int repeat = 0; repeat < (format_1 ? 60 : 200) * scale; ++repeat) {
    Random random(repeat, Purpose::statistics);
    std::vector<Record> all = table_trials(random, {0.5F, 0.5F}, resampled);
    for (Record& record : all) {
      if (!format_1) break;
      Json old = record;
      old.update({{"format", 1}, {"data", {{"rows", 150}}}});
      old["config"]["problem"] = {{"name", "table"}, {"split", {60, 20, 20}}};
      record = old.get<Record>();
    }
    Results results = results_of(all);
    ProblemResults& problem = results.problems[0];
    claimed.add(claims(Leaderboard(problem, results).comparisons));
    covered.add(covers(typical_estimate(problem, problem.configurations[0]).interval, 0.5));
    median_covered.add(covers(median_estimate(problem, problem.configurations[0]).interval, 0.5));
    problem.test_rows = {};
    naive_claimed.add(claims(Leaderboard(problem, results).comparisons));
    naive_covered.add(covers(typical_estimate(problem, problem.configurations[0]).interval, 0.5));
  }
  CAPTURE(resampled, format_1);
  CHECK(claimed.share() <= claimed.allowed());
  CHECK(covered.share() >= 0.93);
  CHECK(median_covered.share() >= 0.93);
  CHECK(naive_claimed.share() > naive_claimed.allowed());
  CHECK(naive_covered.share() < 0.93);
}

TEST_CASE("Across problems, neither many looks at validation data nor many settings give a lead") {
  const int settings = GENERATE(1, 21);
  Rate claimed, omnibus, naive;
  for (int repeat = 0; repeat < (settings == 1 ? 200 : 40) * scale; ++repeat) {
    Random random(repeat, Purpose::statistics);
    std::vector<Record> all;
    for (int i = 0; i < 10 * (settings + 1) * 2; ++i) {
      const int setting = i / 2 % (settings + 1);
      const Record record =
          trial("p" + std::to_string(i / 2 / (settings + 1)), std::to_string(setting), i % 2);
      all.push_back(settings == 1 ? scored(record, random.normal() + 2.0 * setting, random.normal())
                                  : trained(record, random.normal(), -worst_cost));
      all.back().names = {record.config.problem.name, setting > 0 ? "many" : "one",
                          std::to_string(setting)};
    }
    const Results results = results_of(all);
    const std::vector<Analysis> analyses = analyse(results);
    const Overall overall(analyses);
    REQUIRE(overall.comparisons.size() == 1);
    claimed.add(claims(overall.comparisons));
    omnibus.add(overall.friedman.p_value < significance);
    const std::size_t leads = std::ranges::count_if(
        analyses, [](const Analysis& own) { return own.leader().configuration->method == "many"; });
    naive.add(statistics::Wins{leads, 10 - leads}.p_value() < significance);
  }
  CAPTURE(settings);
  CHECK(claimed.share() <= claimed.allowed());
  CHECK(omnibus.share() <= omnibus.allowed());
  CHECK(naive.share() > naive.allowed());
}

TEST_CASE("The verdict on many problems seldom counts a chance result as a win or a loss") {
  Rate claimed, naive;
  for (int repeat = 0; repeat < 100 * scale; ++repeat) {
    Random random(repeat, Purpose::statistics);
    std::vector<Record> all(160);
    for (int i = 0; i < 160; ++i)
      all[i] = scored(trial("p" + std::to_string(i / 20), i % 20 < 10 ? "a" : "b", i % 10),
                      random.normal(), random.normal());
    const Results results = results_of(all);
    const std::vector<Analysis> analyses = analyse(results);
    claimed.add(verdicts(analyses, Overall(analyses))[0].plain().find("wins") != std::string::npos);
    naive.add(
        std::ranges::any_of(analyses, [](const Analysis& own) { return claims(own.comparisons); }));
  }
  CHECK(claimed.share() <= claimed.allowed());
  CHECK(naive.share() > naive.allowed());
}

TEST_CASE("Friedman's test keeps its level on few problems") {
  const auto [problems, methods] = GENERATE(std::pair(4, 2), std::pair(4, 3), std::pair(6, 5));
  Rate claimed, naive;
  for (int repeat = 0; repeat < 400 * scale; ++repeat) {
    Random random(repeat, Purpose::statistics);
    std::vector<std::vector<double>> blocks(problems, std::vector<double>(methods));
    for (auto& block : blocks) std::ranges::generate(block, [&] { return random.normal(); });
    const statistics::Friedman test = statistics::friedman(blocks);
    claimed.add(test.p_value < significance);
    naive.add(test.statistic > 3.841);  // Chi-squared, for two methods.
  }
  CAPTURE(problems, methods);
  CHECK(claimed.share() <= claimed.allowed());
  if (methods == 2) CHECK(naive.share() > naive.allowed());
}

TEST_CASE("Intervals cover the truth for skewed and two-peaked losses, from few runs too") {
  // Six runs miss the lesser peak altogether one time in 13, and no interval can make up for that.
  const auto sample = GENERATE(std::pair(6, false), std::pair(10, false), std::pair(10, true),
                               std::pair(20, false), std::pair(20, true));
  const int seeds = sample.first;
  const bool two_peaks = sample.second;
  const auto draw = [&](Random& random) {
    const double loss = std::exp(random.normal());
    return two_peaks ? loss / 10 + (random.chance(0.35F) ? 10 : 0) : loss;
  };
  constexpr double solved_below = 3;
  const auto run = [&](int count, std::uint64_t seed) {
    Random random(seed, Purpose::statistics);
    std::vector<Record> all(count);
    for (int i = 0; i < count; ++i)
      all[i] = trained(trial("p", "a", i), draw(random), solved_below);
    return results_of(all).problems[0];
  };
  const ProblemResults population = run(20'000, UINT32_MAX);
  const Entry truth = entry_of(population, population.configurations[0]);
  const double true_median = statistics::median(scores_of(population, *truth.configuration));

  Rate typical, median, cost, expected, success, naive;
  for (int repeat = 0; repeat < 400 * scale; ++repeat) {
    const ProblemResults problem = run(seeds, repeat);
    const Configuration& own = problem.configurations[0];
    const Entry entry = entry_of(problem, own);
    typical.add(covers(typical_estimate(problem, own).interval, truth.typical.value));
    median.add(covers(median_estimate(problem, own).interval, true_median));
    cost.add(covers(entry.solving_time.interval, truth.solving_time.value));
    if (entry.solved > 0)
      expected.add(covers(expected_evaluations(own).interval,
                          truth.configuration->standing.expected_evaluations));
    success.add(covers(statistics::success_interval(static_cast<double>(entry.solved), seeds),
                       static_cast<double>(truth.solved) / 20'000));
    naive.add(std::abs(entry.typical.value - truth.typical.value) <=
              1.96 * statistics::interquartile_mean_error(scores_of(problem, own)));
  }
  CAPTURE(seeds, two_peaks);
  for (const Rate& rate : {typical, median, cost, expected, success}) CHECK(rate.share() >= 0.93);
  CHECK(naive.share() < 0.93);
}

TEST_CASE("Real differences are found") {
  Rate pair, among_twelve, on_a_table;
  for (int repeat = 0; repeat < 50 * scale; ++repeat) {
    Random random(repeat, Purpose::statistics);
    const auto finds = [&](int methods, double lead) {
      std::vector<Record> all(20 * static_cast<std::size_t>(methods));
      for (int i = 0; i < methods * 20; ++i)
        all[i] = scored(trial("p", std::to_string(i / 20), i % 20), 0,
                        random.normal() + (i < 20 ? lead : 0));
      Results results = results_of(all);
      results.focus_on({"0"});
      const Leaderboard board(results.problems[0], results);
      return board.comparisons[0].verdict == Verdict::better;
    };
    pair.add(finds(2, 1));
    among_twelve.add(finds(12, 1.5));
    const Results results = results_of(table_trials(random, {0.9F, 0.7F}, true));
    on_a_table.add(Leaderboard(results.problems[0], results).comparisons[0].verdict ==
                   Verdict::better);
  }
  CHECK(pair.share() >= 0.7);
  CHECK(among_twelve.share() >= 0.8);
  CHECK(on_a_table.share() >= 0.9);
}

}  // namespace brood::report
