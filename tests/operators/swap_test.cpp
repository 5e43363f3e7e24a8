// Each part of the GA does one job, so that swapping an operator measures that operator.

#include <cmath>
#include <numeric>

#include "brood/run/run.hpp"
#include "brood/trainers/genetic/stall.hpp"
#include "operators/stage.hpp"
#include "support/catch.hpp"

using namespace brood;
using namespace brood::testing;

namespace {

/// Draws the best three times for each time that it draws the third.
struct Lopsided {
  static void select(const Generation&, std::span<Index> slots, Random&) {
    for (std::size_t i = 0; i < slots.size(); ++i) slots[i] = i % 4 == 0 ? 2 : 0;
  }
};

/// Far from its bounds, so that nothing is clipped.
struct Slope {
  static Bounds bounds() { return {3, -INFINITY, INFINITY}; }
  static double loss(ConstGenes x) { return x[0] + x[1] + x[2]; }
};

Plan plan_of(const Json& request) {
  static const Registry registry = [] {
    Registry all = builtin_registry();
    all.add<Lopsided>("lopsided", "");
    all.add<Slope>("slope", "");
    return all;
  }();
  return Planner(registry).plan(request);
}

int solved_of_three(const Json& trainer) {
  const Plan plan = plan_of({{"problem", "multiplication"},
                             {"trainer", trainer},
                             {"budget", {{"evaluations", 50'000}, {"stop_when_solved", true}}}});
  int solved = 0;
  for (const int seed : {1, 2, 3})
    solved += run(plan, seed).record["solved_at"].is_number() ? 1 : 0;
  return solved;
}

}  // namespace

TEST_CASE("children start from the selected, each as often as drawn, and the step scales that") {
  for (const char* crossover : {"centroid", "none"})
    for (const double step : {1.0, 0.25}) {
      CAPTURE(crossover, step);
      Run search(plan_of({{"problem", "slope"},
                          {"trainer",
                           {{"population", 8},
                            {"selection", "lopsided"},
                            {"crossover", crossover},
                            {"mutation", "none"},
                            {"elitism", "plus"},
                            {"momentum", 0},
                            {"step", step}}}}),
                 1);
      search.step();
      search.step();
      const Population parents = search.progress().population;
      double all = 0;
      for (std::size_t i = 0; i < 8; ++i) all += parents[i][0] / 8;
      const double selected = 0.75 * parents[0][0] + 0.25 * parents[2][0];

      const Matrix& children = search.ask();
      double mean = 0;
      for (std::size_t i = 0; i < 8; ++i) mean += children[i][0] / 8;
      CHECK(mean == Approx(all + step * (selected - all)).margin(1e-6));
      CHECK(selected != Approx(all).margin(1e-3));
    }
}

TEST_CASE("selection and momentum solve the multiplication table, with another crossover too") {
  CHECK(solved_of_three("ga") == 3);
  CHECK(solved_of_three({{"crossover", "weighted"}}) == 3);
  CHECK(solved_of_three({{"selection", "random"}}) == 0);
  CHECK(solved_of_three({{"crossover", "weighted"}, {"momentum", 0}}) == 0);
}

TEST_CASE("the published presets use none of the GA's own settings") {
  for (const char* preset : {"classic", "deep_ga", "leea", "cosyne"})
    for (const char* problem : {"multiplication", "spirals", "pendulum"}) {
      const Json trainer = plan_of({{"problem", problem}, {"preset", preset}}).config["trainer"];
      CAPTURE(trainer);
      CHECK(trainer["step"] == 1);
      for (const char* key : {"momentum", "step_decay", "weight_decay", "average"})
        CHECK(trainer[key] == 0);
    }
}

TEST_CASE("a parameter that has moved names its new place") {
  CHECK_THROWS_WITH(plan_of({{"problem", "xor"}, {"trainer", {{"crossover", "centroid:ahead=0"}}}}),
                    has_text("ga:momentum"));
}

TEST_CASE("a search stalls when its median stops falling, however lucky its best batch was") {
  const auto stalls_at = [](const std::function<double(int)>& loss) {
    StallWatch watch(10);
    for (int generation = 1; generation <= 1000; ++generation) {
      watch.note(loss(generation), 1);
      if (watch.stalled()) return generation;
    }
    return 0;
  };
  CHECK(stalls_at([](int) { return 1; }) == 20);
  CHECK(stalls_at([](int at) { return 1e9 - 1e-6 * at; }) == 0);
  CHECK(stalls_at([](int at) { return at == 3 ? -1e9 : -at; }) == 0);
  CHECK(stalls_at([](int at) { return -std::min(at, 100); }) == Approx(230).margin(80));
}

TEST_CASE(
    "the bounded forms of SBX and polynomial mutation are the plain ones, cut at the bounds") {
  Stage stage({1, 2}, 0, {}, 4000);
  stage.evaluator.known.bounds = Bounds(stage.genes(), -0.25, 1.5);
  // With parents 0 and 1, a child by the first is (1 - beta) / 2, and beta may reach 1.5.
  const auto beta_below = [](double beta) {
    return beta < 1 ? std::pow(beta, 3) / 2 : 1 - std::pow(beta, -3) / 2;
  };
  const auto unbounded = [&](double x) { return 1 - beta_below(1 - 2 * x); };
  const std::vector<float> child = stage.cross("sbx:eta=2,swap=0");
  CHECK(follows(child, [&](double x) { return 1 - beta_below(1 - 2 * x) / beta_below(1.5); }));
  CHECK(!follows(child, unbounded));

  // From 0, each side keeps half of the chance. The range is the width, 1.75.
  const auto within = [](double distance) { return 1 - std::pow(1 - distance / 1.75, 3); };
  const std::vector<float> mutant = stage.mutate("polynomial:eta=2,rate=1");
  CHECK(follows(mutant, [&](double x) {
    return x < 0 ? 0.5 - within(-x) / within(0.25) / 2 : 0.5 + within(x) / within(1.5) / 2;
  }));
  CHECK(
      !follows(mutant, [&](double x) { return 0.5 + std::copysign(within(std::abs(x)), x) / 2; }));
}

TEST_CASE("sigma scaling and log ranks give the documented shares") {
  Stage stage({1, 2, 3, 6});
  const double deviation = std::sqrt(3.5);
  const std::vector<double> fitness{1 + 2 / deviation, 1 + 1 / deviation, 1, 0};
  for (const char* spec : {"roulette", "sus"})
    for (std::size_t i = 0; i < 4; ++i)
      CHECK(stage.shares(spec)[i] == Approx(fitness[i] / (3 + 3 / deviation)).margin(0.006));
  const std::vector<double> shares = stage.shares("log_rank");
  CHECK(shares[0] / shares[1] == Approx(std::log(2.5) / std::log(1.25)).epsilon(1e-3));
  CHECK(shares[2] == 0);
}
