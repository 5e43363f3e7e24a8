#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "brood/core/json.hpp"
#include "brood/statistics/comparison.hpp"
#include "brood/statistics/friedman.hpp"
#include "brood/statistics/intervals.hpp"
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
    CHECK(a12(a, b) == near(own["a12"]));
    if (own.contains("mann_whitney")) {
      CHECK(mann_whitney(a, b) == near(own["mann_whitney"]));
      CHECK(mann_whitney(b, a) == near(own["mann_whitney"]));
    }
    if (!own.contains("wilcoxon")) continue;
    CHECK(wilcoxon(a, b) == near(own["wilcoxon"]));
    CHECK(wilcoxon(b, a) == near(own["wilcoxon"]));
    CHECK(corrected_t_test(a, b, true, 0.25) == near(own["corrected_t"]));
  }
}

TEST_CASE("Friedman's test and explained variance match SciPy") {
  for (const Json& own : reference("blocks")) {
    const auto blocks = own["values"].get<std::vector<Values>>();
    CAPTURE(blocks);
    const Friedman test = friedman(blocks);
    const std::size_t last = blocks[0].size() - 1;
    CHECK(test.statistic == near(own["statistic"]));
    // A p-value from shuffles has a standard error of 7% or, below 0.04, of 0.003.
    CHECK(test.p_value == (own["sampled"] ? near(own["p_value"]).epsilon(0.2).margin(0.005)
                                          : near(own["p_value"])));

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
  CHECK(holm(Values{0.0625, 0.03125}, 10) == Values{0.5625, 0.3125});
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
  CHECK(median_interval(a).high == failed);
}

TEST_CASE("The signed-rank sum points the way that the pairs do") {
  CHECK(signed_rank_sum(Values{2, 5, 1, 7}, Values{1, 2, 3, 7}) == 1 + 3 - 2);
}

TEST_CASE("Four wins of four have a p-value of 0.125, however many ties surround them") {
  CHECK(friedman(std::vector<Values>(4, {1, 2})).p_value == Approx(0.125));
  CHECK(friedman(std::vector<Values>(4, {1, 2, 3})).p_value == Approx(1.0 / 216));
  Values a(20, 1);
  const Values b = a;
  std::fill_n(a.begin(), 4, 2);
  CHECK(wilcoxon(a, b) == 0.125);
  CHECK(mann_whitney(Values{1, 1, 1}, Values{2, 2, 2}) == Approx(0.1));
}

TEST_CASE("Equal differences of accuracies tie, although they round differently") {
  const Values a = {27, 25, 29, 22, 28, 24, 26, 23, 30, 21};
  const Values b = {26, 24, 27, 23, 27, 22, 25, 24, 27, 20};
  const auto shares = [](Values right) {
    for (double& value : right) value /= 30;
    return right;
  };
  CHECK(wilcoxon(shares(a), shares(b)) == wilcoxon(a, b));
  std::set<double> sizes;
  for (std::size_t i = 0; i < a.size(); ++i) sizes.insert(std::abs(shares(a)[i] - shares(b)[i]));
  CHECK(sizes.size() > 3);  // There are three but for rounding.
}

TEST_CASE("Values tie at the limit of their precision, whatever constant was added") {
  CHECK(merge_ties(Values{8e-14, 1, 3e-14, 1.0000001, failed}, {.floor = 1e-10}) ==
        Values{3e-14, 1, 3e-14, 1, failed});
  const Values offset = {1e9 + 0.5, 1e9 + 0.25};
  CHECK(merge_ties(offset, {.span = 1}) == offset);
}

}  // namespace brood::statistics
