#include <algorithm>
#include <numbers>

#include "operators/stage.hpp"
#include "support/catch.hpp"

using namespace brood;
using namespace brood::testing;

namespace {

Stage wide_stage() { return Stage({1, 2, 3, 4}, 199, {100}); }

std::vector<float> changed(std::vector<float> genes, float start = 0) {
  std::erase(genes, start);
  return genes;
}

void finish_generation(Stage& stage, const Mutation& mutation, const std::vector<float>& losses) {
  stage.with_offspring(Group(losses, stage.genes()), 0, [&](const Offspring& offspring) {
    mutation.after(stage.generation(), offspring, stage.run_state, stage.random);
  });
}

}  // namespace

TEST_CASE("each mutation's noise has the documented distribution at any rate") {
  const std::vector<std::pair<std::string, std::function<double(double)>>> noises{
      {"uniform:range=0.3", uniform(-0.3, 0.3)},
      {"annealed:range=0.3", uniform(-0.3, 0.3)},
      {"reset:range=2", uniform(-2, 2)},
      {"gaussian:sigma=0.3", normal(0.3)},
      {"cauchy:scale=2", [](double x) { return 0.5 + std::atan(x / 2) / std::numbers::pi; }},
      {"polynomial:eta=3,range=2",
       [](double x) { return 0.5 + std::copysign(1 - std::pow(1 - std::abs(x) / 2, 4), x) / 2; }}};
  Stage stage = wide_stage();
  for (const auto& [spec, distribution] : noises) {
    INFO(spec);
    CHECK(changed(stage.mutate(spec + ",rate=0", 0.5F), 0.5F).empty());
    CHECK(changed(stage.mutate(spec + ",rate=1")).size() == stage.genes());
    for (const double rate : {1.0, 0.2, 0.003}) {
      INFO(rate);
      std::vector<float> draws;
      double expected = 0;
      for (; expected < 3000; expected += rate * stage.genes())
        std::ranges::copy(changed(stage.mutate(spec + ",rate=" + std::to_string(rate))),
                          std::back_inserter(draws));
      CHECK(draws.size() == Approx(expected).margin(4 * std::sqrt(expected)));
      CHECK(follows(draws, distribution));
    }
  }
  CHECK(changed(stage.mutate("none")).empty());
}

TEST_CASE("reset forgets the old value, and the others add to it") {
  Stage stage = wide_stage();
  CHECK(follows(stage.mutate("reset:rate=1", 5), uniform(-1, 1)));
  CHECK(follows(stage.mutate("polynomial:eta=0,range=1,rate=1", 5), uniform(4, 6)));
  CHECK(follows(stage.mutate("uniform:range=1,rate=1", 5), uniform(4, 6)));
}

TEST_CASE("neuron mutation adds Laplace noise to whole, distinct neurons") {
  Stage stage;
  std::vector<int> times_chosen(10);
  for (int repeat = 0; repeat < 300; ++repeat) {
    const auto child = stage.mutate("neuron:count=3");
    std::size_t neuron = 0, whole = 0, genes = 0;
    for (const Layer& layer : stage.evaluator.network.layers)
      for (std::size_t n = 0; n < layer.neurons; ++n, ++neuron)
        if (std::ranges::count(layer.neuron(ConstGenes(child), n), 0) == 0)
          ++times_chosen[neuron], ++whole, genes += layer.neuron_size();
    REQUIRE(whole == 3);
    REQUIRE(changed(child).size() == genes);
  }
  for (const int times : times_chosen) CHECK(times == Approx(90).margin(30));

  CHECK(follows(Stage({1, 2}, 300, {20}).mutate("neuron:count=99,scale=2"), [](double x) {
    return 0.5 + std::copysign(1 - std::exp(-std::abs(x) / 2), x) / 2;
  }));
}

TEST_CASE("SAMR varies the inherited step log-uniformly, and uses the new one") {
  Stage stage;
  const auto samr = stage.make<Mutation>("samr:sigma=0.5,tau=2");
  std::vector<float> exponents;
  for (int repeat = 0; repeat < 2000; ++repeat) {
    stage.child_state = {0.5F};
    stage.mutate(*samr);
    exponents.push_back(std::log2(stage.child_state[0] / 0.5F));
  }
  CHECK(std::ranges::min(exponents) > -1.0001);
  CHECK(std::ranges::max(exponents) < 1.0001);
  CHECK(follows(exponents, uniform(-1, 1)));

  Stage wide = wide_stage();
  const auto child = wide.mutate("samr:sigma=0.5,tau=10");
  CHECK(follows(child, normal(wide.child_state[0])));
}

TEST_CASE("GESMR judges a step size by its group's best change, not the mean") {
  Stage stage = wide_stage();
  const auto gesmr = stage.make<Mutation>("gesmr:groups=2");
  const auto winner = [&](const std::vector<float>& changes) {
    stage.run_state = {1, 0.001F};
    finish_generation(stage, *gesmr, changes);
    CHECK(std::abs(std::log2(stage.run_state[1] / stage.run_state[0])) <= 1);
    return stage.run_state[0];
  };
  CHECK(winner({-5, 100, -1, -1}) == 1);
  CHECK(winner({-1, -1, 100, -5}) == 0.001F);
  CHECK(winner({NAN, NAN, NAN, 3}) == 0.001F);

  stage.run_state = {1, 0.001F};
  CHECK(follows(stage.mutate(*gesmr, 1), normal(1)));
  CHECK(follows(stage.mutate(*gesmr, 2), normal(0.001)));
}

TEST_CASE("the one-fifth rule is steady at a fifth, and stays within its bounds") {
  Stage stage = wide_stage();
  const auto rule = stage.make<Mutation>("one_fifth:sigma=1,factor=2");
  finish_generation(stage, *rule, {-1, 1, 1, 1, NAN});
  CHECK(stage.run_state[0] == Approx(1));
  finish_generation(stage, *rule, {-1, 0});
  CHECK(stage.run_state[0] == Approx(2));
  for (int repeat = 0; repeat < 8; ++repeat) finish_generation(stage, *rule, {1});
  CHECK(follows(stage.mutate(*rule), normal(0.5)));
  for (int repeat = 0; repeat < 1000; ++repeat) finish_generation(stage, *rule, {1});
  CHECK(stage.run_state[0] == 1e-20F);
}

TEST_CASE("annealed mutation shrinks to its final range, and can spare crossed children") {
  Stage stage = wide_stage();
  const std::string spec = "annealed:rate=1,range=1,final=0.01,generations=10,crossed=false";
  CHECK(changed(stage.mutate(spec)).empty());
  stage.selected = {1, 1};
  for (const auto& [number, range] : {std::pair{1, 1.0}, {6, 0.1}, {11, 0.01}, {99, 0.01}}) {
    stage.number = number;
    CHECK(follows(stage.mutate(spec), uniform(-range, range)));
  }
}

TEST_CASE("safe mutation divides the noise by each gene's sensitivity") {
  const auto check = [](float first, float second, double weight_sensitivity) {
    Stage stage({1, 2}, 1, {});  // y = w x + b
    stage.evaluator.inputs = {{first}, {second}};
    const auto safe = stage.make<Mutation>("safe:sigma=1,limit=1000");
    std::vector<float> weights, biases;
    for (int repeat = 0; repeat < 3000; ++repeat) {
      const auto child = stage.mutate(*safe);
      weights.push_back(child[0]);
      biases.push_back(child[1]);
    }
    CHECK(follows(weights, normal(1 / weight_sensitivity)));
    CHECK(follows(biases, normal(1 / 2.0)));
  };
  check(1, 2, 3);
  check(1, -1, 1);
  check(1e-4F, 0, 0.01);

  for (const float gene : Stage().mutate("safe:sigma=1000,limit=0.001"))
    CHECK(std::abs(gene) == 0.001F);
}

TEST_CASE("the gradient mutation takes its steps downhill") {
  Stage stage = wide_stage();
  CHECK(changed(stage.mutate("gradient:learning_rate=0.5,steps=3,sigma=0", 8), 1).empty());
  CHECK(follows(stage.mutate("gradient:rate=0,sigma=0.1"), normal(0.1)));
}
