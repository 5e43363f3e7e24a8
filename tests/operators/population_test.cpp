// Selections and elitisms, on populations made by hand.

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <numbers>
#include <numeric>

#include "brood/core/error.hpp"
#include "operators/stage.hpp"
#include "support/catch.hpp"

using namespace brood;
using namespace brood::testing;

namespace {

using Places = std::vector<Index>;

void check_shares(const std::vector<double>& shares, const std::vector<double>& weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (std::size_t i = 0; i < weights.size(); ++i)
    CHECK(shares[i] == Approx(weights[i] / total).margin(weights[i] == 0 ? 0 : 0.006));
}

void give_cases(Stage& stage, const std::vector<std::vector<float>>& cases) {
  for (std::size_t i = 0; i < cases.size(); ++i)
    std::ranges::copy(cases[i], std::back_inserter(stage.parents.rows[i]));
}

}  // namespace

TEST_CASE("selection intensities on normal fitness match the known values") {
  std::vector<float> losses(4000);
  for (std::size_t i = 0; i < losses.size(); ++i)
    losses[i] = std::numbers::sqrt2 * boost::math::erf_inv((2 * i + 1.0) / losses.size() - 1);
  Stage stage(losses);
  const std::vector<std::pair<std::string, double>> intensities{
      {"tournament:size=1", 0},
      {"tournament:size=2", 0.5642},
      {"tournament:size=3", 0.8463},
      {"tournament:size=4", 1.0294},
      {"tournament:size=5", 1.1630},
      {"truncation:parents=400", 1.7550},
      {"truncation:parents=800", 1.3998},
      {"truncation:parents=2000", 0.7979},
      {"rank:pressure=2", std::numbers::inv_sqrtpi},
      {"rank:pressure=1.5", 0.5 * std::numbers::inv_sqrtpi},
      {"boltzmann:temperature=2,relative=false", 0.5},  // tilting a normal shifts it by 1 / T
      {"random", 0}};
  for (const auto& [spec, intensity] : intensities) {
    const auto shares = stage.shares(spec, 400'000);
    INFO(spec);
    CHECK(-std::inner_product(shares.begin(), shares.end(), losses.begin(), 0.0) ==
          Approx(intensity).margin(0.005));
  }
}

TEST_CASE("under every selection a better individual is never less likely") {
  const std::vector<std::vector<float>> populations{
      {-9, -4, -2, -1},    {-3, -1, 0, 2},        {0, 0, 0, 0},          {0, 0, 1, 5},
      {1, 1, 1, 1.01F},    {1e-30F, 1, 2, 1e30F}, {-3e38F, 0, 1, 3e38F}, {1, 2, NAN, NAN},
      {-2, NAN, NAN, NAN}, {NAN, NAN, NAN, NAN}};
  for (const std::string& name : names_of(Kind::selection))
    for (const auto& losses : populations) {
      Stage stage(losses);
      give_cases(stage, {{losses[0]}, {losses[1]}, {losses[2]}, {losses[3]}});
      const auto shares = stage.shares(name, 40'000);
      CAPTURE(name, losses, shares);
      CHECK(std::ranges::adjacent_find(shares, [](double a, double b) { return b > a + 0.015; }) ==
            shares.end());
    }
}

TEST_CASE("proportional selections follow the documented fitness for every sign of loss") {
  for (const std::string spec :
       {"roulette:scaling=none", "sus:scaling=none", "leea:fraction=1,asexual=0,scaling=none"}) {
    INFO(spec);
    check_shares(Stage({1, 2, 4, NAN}).shares(spec), {4, 2, 1, 0});
    check_shares(Stage({-5, -2, -1}).shares(spec), {5, 2, 1});
    check_shares(Stage({-1, 0, 1}).shares(spec), {2, 1, 0.5});
    check_shares(Stage({1, 1, 1.01F}).shares(spec), {1, 1, 1});
    check_shares(Stage({1, 1.01F, 1.01F}).shares(spec), {1, 1, 1});
  }
}

TEST_CASE("rank, tournament and Boltzmann chances are exact in a small population") {
  Stage stage({1, 2, 3});
  check_shares(stage.shares("rank:pressure=1.5"), {1.5, 1, 0.5});
  check_shares(stage.shares("rank:pressure=2"), {2, 1, 0});
  check_shares(stage.shares("tournament:size=2"), {5, 3, 1});
  check_shares(Stage({100, 110, 120}).shares("boltzmann:temperature=1"),
               {1, std::exp(-1), std::exp(-2)});
}

TEST_CASE("stochastic universal sampling rounds each expected count, and shuffles") {
  Stage stage({-50, -30, -15, -5});
  for (int repeat = 0; repeat < 20; ++repeat) {
    const Places slots = stage.select("sus:scaling=none", 30);
    for (Index i = 0; i < 4; ++i)
      CHECK(std::abs(std::ranges::count(slots, i) + 0.3 * stage.parents.losses[i]) < 0.9);
    CHECK_FALSE(std::ranges::is_sorted(slots));
  }
}

TEST_CASE("LEEA's selection breeds from the best and gives some children one parent") {
  Stage stage(std::vector<float>(1000, 1));
  const Places slots = stage.select("leea:fraction=0.4,asexual=0.3", 20'000);
  CHECK(std::ranges::max(slots) == 399);
  double asexual = 0;
  for (std::size_t i = 0; i < slots.size(); i += 2) asexual += slots[i] == slots[i + 1] ? 1 : 0;
  CHECK(asexual / 10'000 == Approx(0.3).margin(0.015));
}

TEST_CASE("lexicase prefers specialists to a better generalist, within epsilon") {
  Stage stage({3, 4, 4, 5, 5});
  // Both cases have the median 3 and the deviation 2, so the limit is 2.
  give_cases(stage, {{3, 3}, {0, 8}, {8, 0}, {2, 5}, {5, 2.5F}});
  check_shares(stage.shares("lexicase"), {0, 1, 2, 1, 0});
}

TEST_CASE("lexicase agrees with a plain version on a population of several words") {
  const std::size_t size = GENERATE(150, 400);
  const bool some_pass_all = GENERATE(false, true);
  Stage stage(std::vector<float>(size, 1));
  std::vector<std::vector<float>> cases(size, std::vector<float>(4));
  for (auto& losses : cases) stage.random.fill_uniform(losses, 0, 1);
  for (auto& losses : cases)
    if (!some_pass_all) losses[3] = 1 - losses[2];
  give_cases(stage, cases);

  const auto limit_of = [&](int c) {
    std::vector<float> column(size);
    for (std::size_t i = 0; i < size; ++i) column[i] = cases[i][c];
    std::ranges::sort(column);
    const float lowest = column[0], median = column[size / 2];
    for (float& loss : column) loss = std::abs(loss - median);
    std::ranges::sort(column);
    return lowest + column[size / 2];
  };
  std::vector<double> expected(size);
  std::array order{0, 1, 2, 3};
  do {
    Places pool(size);
    std::iota(pool.begin(), pool.end(), 0);
    for (const int c : order) {
      Places passed = pool;
      std::erase_if(passed, [&, limit = limit_of(c)](Index i) { return cases[i][c] > limit; });
      if (!passed.empty()) pool = passed;
    }
    for (const Index i : pool) expected[i] += 1.0 / pool.size();
  } while (std::ranges::next_permutation(order).found);
  check_shares(stage.shares("lexicase"), expected);
}

TEST_CASE("each elitism keeps the individuals that it says") {
  Stage stage({1, 3, 5, 7});  // the children are numbered from 4
  CHECK(stage.survive("none", {9, 9, 9, 9}) == Places{4, 5, 6, 7});
  CHECK(stage.survive("best:count=2", {0, 9}) == Places{0, 1, 4, 5});
  CHECK(stage.survive("steady_state:children=1", {9}) == Places{0, 1, 2, 4});
  CHECK(stage.survive("plus", {6, 2, NAN, 4}) == Places{0, 1, 5, 7});
  CHECK(stage.survive("plus:children=1", {7}) == Places{0, 1, 2, 4});

  stage.parents.ages = {9, 2, 1, 0};
  CHECK(stage.survive("age:lifespan=3", {9, 8, 9, 9}) == Places{0, 2, 3, 5});
  CHECK(stage.survive("age:lifespan=3,count=0", {9, 8, 9, 9}) == Places{2, 3, 4, 5});
}

TEST_CASE("truncation can make room for an elite that fell behind") {
  Stage stage({1, 2, 3, 4, 5});
  stage.parents.ages = {0, 3, 0, 0, 1};
  check_shares(stage.shares("truncation:parents=3"), {1, 1, 1, 0, 0});
  check_shares(stage.shares("truncation:parents=3,elite=true"), {1, 1, 0, 0, 1});
}

TEST_CASE("retest chooses its elite by the second test, not by a lucky first one") {
  Stage stage({1, 2, 3, 4});
  stage.evaluator.known.noisy = true;
  const auto retest = stage.make<Elitism>("retest:candidates=3");
  // On the stage's second test, the genome nearest to 0 wins.
  const auto generation = [&](std::vector<float> losses, const std::vector<float>& genes) {
    Group born(std::move(losses), stage.genes());
    for (std::size_t i = 0; i < genes.size(); ++i) born.rows[i].assign(stage.genes(), genes[i]);
    Places next(4);
    stage.with_offspring(born, 0, [&](const Offspring& offspring) {
      retest->after(stage.generation(), offspring, stage.run_state, stage.random);
      retest->survive(stage.generation(), offspring, next, stage.random);
    });
    std::ranges::sort(next);
    return next;
  };
  std::ranges::fill(stage.run_state, 2);  // parent 2 is the elite
  CHECK(generation({0, 9, 0, 1}, {5, 5, 6, 0.5F}) == Places{2, 4, 6, 7});
  CHECK(stage.run_state.front() == 2);
  CHECK(generation({0, 9, 1, 2}, {5, 5, 1.5F, 0.5F}) == Places{4, 5, 6, 7});
  CHECK(stage.run_state.front() == 1.5F);
}

TEST_CASE("in crowding a child meets the nearest of its parents that is still there") {
  Stage stage({1, 3, 5, 7});
  stage.selected = {3, 0, 0, 3, 1, 3, 2, 1};
  // Child i lies on parent i, so the rivals are 0, 0, 1 (the first of a tie) and 2. Child 1 is the
  // better and replaces parent 0, which leaves parent 3 to child 0.
  CHECK(stage.survive("crowding", {0.5F, 0.2F, 4, 5}) == Places{1, 4, 5, 7});
  CHECK(stage.survive("crowding", {9, 0.2F, 4, 5}) == Places{1, 3, 5, 7});
}

TEST_CASE("a broken individual never outlasts a sound one where the two compete") {
  for (const std::string name : {"plus", "age", "crowding"}) {
    INFO(name);
    Stage stage({1, NAN, NAN});
    stage.selected.assign(6, 0);
    CHECK(stage.survive(name, {NAN, 8, 9}) == Places{0, 4, 5});
  }
}

TEST_CASE("settings that do not fit the population are refused by name") {
  Stage stage({1, 2, 3});
  CHECK_THROWS_WITH(stage.make<Selection>("truncation:parents=4"),
                    has_text("selection truncation: parents must be at most 3"));
  CHECK_THROWS_AS(stage.make<Elitism>("best:count=3"), InputError);
  CHECK_THROWS_AS(stage.make<Elitism>("steady_state:children=3"), InputError);
  CHECK_THROWS_AS(stage.make<Elitism>("age:count=4"), InputError);
  CHECK_THROWS_AS(stage.make<Mutation>("gesmr:groups=4"), InputError);
}
