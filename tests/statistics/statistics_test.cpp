#include <algorithm>
#include <cmath>
#include <limits>

#include "brood/core/json.hpp"
#include "brood/core/random.hpp"
#include "brood/statistics/comparison.hpp"
#include "brood/statistics/friedman.hpp"
#include "brood/statistics/summary.hpp"
#include "brood/system/files.hpp"
#include "support/catch.hpp"

namespace brood::statistics {
namespace {

using Values = std::vector<double>;
constexpr double failed = std::numeric_limits<double>::infinity();

/// make_reference.py wrote these with SciPy.
Json reference(const std::string& name) {
  Json cases = Json::parse(read_file(BROOD_SOURCE_DIR "/tests/statistics/reference.json")).at(name);
  REQUIRE_FALSE(cases.empty());
  return cases;
}

Approx near(const Json& expected) { return Approx(expected.get<double>()).epsilon(1e-8); }

}  // namespace

TEST_CASE("Summaries and ranks match SciPy") {
  for (const Json& own : reference("summaries")) {
    const auto values = own["values"].get<Values>();
    CAPTURE(values);
    CHECK(median(values) == near(own["median"]));
    CHECK(quantile(values, 0.25) == near(own["lower_quartile"]));
    CHECK(interquartile_mean(values) == near(own["iqm"]).margin(1e-12));
    CHECK(standard_deviation(values) == near(own["deviation"]));
    CHECK(ranks(values) == own["ranks"].get<Values>());
  }
}

TEST_CASE("Bootstrap intervals lie between SciPy's 94% and 96% intervals") {
  for (const Json& own : reference("summaries"))
    for (const auto& [key, statistic] :
         {std::pair("median_interval", &median), {"iqm_interval", &interquartile_mean}}) {
      const auto values = own["values"].get<Values>();
      const auto expected = own[key].get<Values>();
      const Interval interval = bootstrap_interval(values, statistic, 20000);
      CAPTURE(key, values);
      CHECK(std::clamp(interval.low, expected[0], expected[1]) ==
            Approx(interval.low).margin(1e-12));
      CHECK(std::clamp(interval.high, expected[2], expected[3]) ==
            Approx(interval.high).margin(1e-12));
    }
}

TEST_CASE("The interval of a success rate matches SciPy") {
  for (const Json& own : reference("successes")) {
    const Interval interval = success_interval(own["solved"], own["runs"]);
    CHECK(interval.low == near(own["interval"][0]));
    CHECK(interval.high == near(own["interval"][1]));
  }
}

TEST_CASE("Tests of two samples match SciPy, with ties and zero differences too") {
  for (const Json& own : reference("two_samples")) {
    const auto a = own["a"].get<Values>();
    const auto b = own["b"].get<Values>();
    CAPTURE(a, b);
    CHECK(mann_whitney(a, b) == near(own["mann_whitney"]));
    CHECK(mann_whitney(b, a) == near(own["mann_whitney"]));
    CHECK(a12(a, b) == near(own["a12"]));
    if (!own.contains("wilcoxon")) continue;
    CHECK(wilcoxon(a, b) == near(own["wilcoxon"]));
    CHECK(wilcoxon(b, a) == near(own["wilcoxon"]));
  }
}

TEST_CASE("Friedman's test, its follow-ups and explained variance match SciPy") {
  for (const Json& own : reference("blocks")) {
    const auto blocks = own["values"].get<std::vector<Values>>();
    CAPTURE(blocks);
    const Friedman test = friedman(blocks);
    const std::size_t last = blocks[0].size() - 1;
    CHECK(test.statistic == near(own["statistic"]));
    CHECK(test.p_value == near(own["p_value"]));
    CHECK(test.conover(0, last) == near(own["conover"]));
    CHECK(test.nemenyi(0, last) == near(own["nemenyi"]));
    CHECK(test.critical_difference() == near(own["critical_difference"]));

    Values all;
    std::vector<Values> groups(last + 1);
    for (const Values& block : blocks)
      for (std::size_t i = 0; i <= last; ++i) groups[i].push_back(all.emplace_back(block[i]));
    CHECK(variance_explained(all, groups) == near(own["eta_squared"]));
  }
}

TEST_CASE("Holm's correction steps down and never falls") {
  const Values adjusted = holm(Values{0.04, 0.005, 0.9, 0.03, 0.01});
  const Values expected = {0.09, 0.025, 0.9, 0.09, 0.04};
  for (std::size_t i = 0; i < expected.size(); ++i) CHECK(adjusted[i] == Approx(expected[i]));
  CHECK(holm(Values{0.6, 0.7}) == Values{1, 1});
}

TEST_CASE("Samples with no difference give a p-value of 1") {
  for (const std::size_t size : {0, 1, 5, 60}) {
    const Values same(size, 0.5);
    CHECK(wilcoxon(same, same) == 1);
    CHECK(mann_whitney(same, same) == 1);
    CHECK(friedman(std::vector<Values>(size, {1, 1, 1})).p_value == 1);
  }
}

TEST_CASE("A failed run counts as a value beyond all others") {
  const Values a = {1, 2, failed, 4, failed, 6, 3};
  const Values b = {2, 4.5, failed, 8, 5, 9, 3.5};
  Values finite_a = a;
  Values finite_b = b;
  for (Values* values : {&finite_a, &finite_b}) std::ranges::replace(*values, failed, 1e6);
  CHECK(wilcoxon(a, b) == wilcoxon(finite_a, finite_b));
  CHECK(mann_whitney(a, b) == mann_whitney(finite_a, finite_b));
  CHECK(median(a) == 4);
  CHECK(interquartile_mean(a) == failed);
  CHECK(interquartile_mean(b) == 6);
  CHECK(bootstrap_interval(a, median).high == failed);
}

TEST_CASE("The signed-rank sum points the way that the pairs do") {
  CHECK(signed_rank_sum(Values{2, 5, 1, 7}, Values{1, 2, 3, 7}) == 1 + 3 - 2);
}

TEST_CASE("Bootstrap intervals of the interquartile mean cover the truth about 95 times in 100") {
  int covered = 0;
  for (int repeat = 0; repeat < 300; ++repeat) {
    Random random(repeat, Purpose::statistics);
    Values values(20);
    for (double& value : values) value = random.normal();
    const Interval interval = bootstrap_interval(values, interquartile_mean, 500);
    covered += interval.low <= 0 && 0 <= interval.high ? 1 : 0;
  }
  CHECK(covered == Approx(285).margin(12));
}

}  // namespace brood::statistics
