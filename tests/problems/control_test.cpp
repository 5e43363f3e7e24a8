#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <set>

#include "brood/core/error.hpp"
#include "brood/network/forward.hpp"
#include "brood/problems/control/control_task.hpp"
#include "brood/run/run.hpp"
#include "brood/system/files.hpp"
#include "support/each_simd.hpp"
#include "support/sandbox.hpp"

using namespace brood;
using namespace brood::testing;

namespace {

std::vector<float> random_genes(const Layout& layout, std::uint64_t seed, float sigma = 0.7F) {
  std::vector<float> genes(layout.size());
  Random(seed, Purpose::data).fill_normal(genes, sigma);
  return genes;
}

std::shared_ptr<Task> task_of(std::string_view name, std::uint64_t seed = 1) {
  return make_control_task(environment_named(name), 16, {}, seed);
}

Json trained(const std::string& problem, const Json& trainer, double evaluations) {
  static const Registry registry = builtin_registry();
  const Json budget{{"evaluations", evaluations}, {"stop_when_solved", true}};
  return run(Planner(registry).plan(
                 {{"problem", problem}, {"trainer", trainer}, {"budget", budget}}),
             1)
      .record;
}

/// One episode, step by step, with the network that `predict` runs.
float plain_episode(const Environment& environment, const Layout& layout, ConstGenes genes,
                    std::vector<float> state) {
  const Rules& rules = environment.rules;
  // A step gives the first observation of the episode that is compared.
  Transition last = environment.step(state, 1);
  float total = 0;
  for (std::size_t t = 0; t < rules.step_limit && (t == 0 || !last.terminated); ++t) {
    std::vector<float> inputs, outputs(rules.outputs());
    for (const Observation& how : rules.observations)
      inputs.push_back((last.observation[inputs.size()] - how.centre) * (1 / how.scale));
    predict(layout, genes, inputs, outputs);
    const auto choice = static_cast<float>(std::ranges::max_element(outputs) - outputs.begin());
    std::copy_n(last.state.begin(), state.size(), state.begin());
    last = environment.step(state, rules.choices > 0 ? choice : rules.action_bound * outputs[0]);
    total += last.reward;
  }
  return total;
}

using PoleState = std::array<double, 6>;

/// Wieland's equations as they are usually printed, with gravity pointing down.
PoleState pole_slopes(const PoleState& s, double force) {
  constexpr double gravity = -9.8, mass[]{0.1, 0.01}, length[]{0.5, 0.05};
  double total_force = force - 0.0005 * (s[1] < 0 ? -1 : 1), total_mass = 1, pull[2];
  for (int i = 0; i < 2; ++i) {
    const double sin = std::sin(s[2 + 2 * i]), cos = std::cos(s[2 + 2 * i]), rate = s[3 + 2 * i];
    pull[i] = 2e-6 * rate / (mass[i] * length[i]) + gravity * sin;
    total_force += mass[i] * length[i] * rate * rate * sin + 0.75 * mass[i] * cos * pull[i];
    total_mass += mass[i] * (1 - 0.75 * cos * cos);
  }
  const double cart = total_force / total_mass;
  return {s[1], cart,
          s[3], -0.75 * (cart * std::cos(s[2]) + pull[0]) / length[0],
          s[5], -0.75 * (cart * std::cos(s[4]) + pull[1]) / length[1]};
}

PoleState pole_step(PoleState s, double force) {
  if (std::abs(force) < 10.0 / 256) force = (force < 0 ? -10.0 : 10.0) / 256;
  const auto moved = [](PoleState from, const PoleState& slope, double time) {
    for (std::size_t i = 0; i < from.size(); ++i) from[i] += time * slope[i];
    return from;
  };
  constexpr double h = 0.01;
  for (int half = 0; half < 2; ++half) {
    const PoleState a = pole_slopes(s, force), b = pole_slopes(moved(s, a, h / 2), force),
                    c = pole_slopes(moved(s, b, h / 2), force),
                    d = pole_slopes(moved(s, c, h), force);
    s = moved(moved(moved(moved(s, a, h / 6), b, h / 3), c, h / 3), d, h / 6);
  }
  return s;
}

}  // namespace

TEST_CASE("every recorded step of Gymnasium is repeated") {
  const std::string path = BROOD_SOURCE_DIR "/tests/problems/gymnasium_steps.json";
  const Json steps = parse_json(read_file(path), path)["steps"];
  std::set<std::string> terminating;
  for_each_simd([&] {
    for (const Json& step : steps) {
      CAPTURE(step.dump());
      const std::string task = step["task"];
      const Transition found =
          environment_named(task).step(step["state"].get<std::vector<float>>(), step["action"]);
      // At its speed limits, one step of the acrobot magnifies rounding a hundred times.
      const double margin = task == "acrobot" ? 2e-4 : 2e-6;
      for (std::size_t i = 0; i < step["observation"].size(); ++i)
        CHECK(std::abs(found.observation[i] - step["observation"][i].get<double>()) < margin);
      CHECK(std::abs(found.reward - step["reward"].get<double>()) < 1e-5);
      CHECK(found.terminated == step["terminated"]);
      if (found.terminated) terminating.insert(task);
    }
  });
  CHECK(terminating.size() == 4);
}

TEST_CASE("the double pole follows its equations in double precision") {
  Random random(1, Purpose::data);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<float> state;
    for (const float bound : {2.4F, 2.0F, 0.62F, 2.0F, 0.62F, 5.0F})
      state.push_back(random.uniform(-bound, bound));
    const float force = random.uniform(-10, 10) * (trial % 3 == 0 ? 0.005F : 1);
    PoleState expected;
    std::ranges::copy(state, expected.begin());
    expected = pole_step(expected, force);
    const Transition found = environment_named("double_pole").step(state, force);
    for (std::size_t i = 0; i < 6; ++i) CHECK(std::abs(found.state[i] - expected[i]) < 5e-6);
    CHECK(found.terminated == (std::abs(expected[0]) > 2.4 || std::abs(expected[2]) > 0.628329 ||
                               std::abs(expected[4]) > 0.628329));
  }
}

TEST_CASE("a policy that solves the double pole also balances it in double precision") {
  static const Registry registry = builtin_registry();
  const Outcome outcome =
      run(Planner(registry).plan({{"problem", "double_pole"}, {"trainer", "cma_es"}}), 1);
  REQUIRE(outcome.record["train"]["return"] == 100'000);
  CHECK(outcome.record["solved_at"] == outcome.record["evaluations"]);
  CHECK(outcome.record["test"].is_null());

  PoleState state{0, 0, 4.0156035 * std::numbers::pi / 180};
  for (int t = 0; t < 5000; ++t) {
    std::vector<float> inputs;
    for (const double scale : {2.4, 10.0, 0.628329, 5.0, 0.628329, 16.0})
      inputs.push_back(state[inputs.size()] / scale);
    float output = 0;
    predict(outcome.layout, outcome.weights, inputs, {&output, 1});
    state = pole_step(state, 10 * output);
  }
  CHECK(std::abs(state[0]) < 2.4);
  CHECK(std::abs(state[2]) + std::abs(state[4]) < 1);
}

TEST_CASE("episodes in lanes equal episodes played one by one, for any network") {
  constexpr std::size_t episodes = 19, row = round_up_to_line(episodes);
  const NetworkSettings networks[]{{{5}}, {{}}, {{4, 3}, "relu"}};
  for (const Environment& environment : environments())
    for (const NetworkSettings& network : networks) {
      const Rules& rules = environment.rules;
      CAPTURE(rules.name, network.hidden);
      const Layout layout =
          network.layout(rules.observations.size(), rules.outputs(), rules.output());
      const std::vector<float> genes = random_genes(layout, 3);
      Random random(2, Purpose::data);
      std::vector<float> starts(rules.start.size() * row), expected;
      for (std::size_t episode = 0; episode < episodes; ++episode) {
        std::vector<float> state;
        for (const Interval part : rules.start)
          state.push_back(random.uniform(part.low, part.high));
        expected.push_back(plain_episode(environment, layout, genes, state));
        const Transition first = environment.step(state, 1);
        for (std::size_t i = 0; i < state.size(); ++i) starts[i * row + episode] = first.state[i];
      }
      for_each_simd([&] {
        std::vector<float> returns(episodes);
        environment_named(rules.name).play(layout, genes.data(), starts.data(), returns);
        CHECK(returns == expected);
      });
    }
}

TEST_CASE("policies that play side by side get the losses that they get alone") {
  const std::size_t episodes = GENERATE(1, 3, 8);
  const auto hidden = GENERATE(std::vector<std::size_t>{5}, std::vector<std::size_t>{4, 3});
  for_each_simd([&] {
    for (const Environment& environment : environments()) {
      CAPTURE(environment.rules.name, episodes, hidden);
      const auto task = make_control_task(environment, episodes, {.hidden = hidden}, 1);
      std::vector<std::vector<float>> genomes(11), cases(11, std::vector<float>(episodes));
      std::vector<LossRequest> group(11);
      for (std::size_t n = 0; n < group.size(); ++n) {
        genomes[n] = random_genes(task->layout(), n);
        group[n] = {genomes[n], cases[n]};
      }
      REQUIRE(task->gains_from_group(group.size()));
      task->losses(group);
      for (std::size_t n = 0; n < group.size(); ++n) {
        std::vector<float> alone(episodes);
        CHECK(group[n].exact_loss == task->loss(genomes[n], alone));
        CHECK(cases[n] == alone);
      }
    }
  });
}

TEST_CASE("a batch's number decides its start states, and the splits have their own") {
  const std::shared_ptr<Task> task = task_of("pendulum");
  const std::vector<float> genes = random_genes(task->layout(), 1);
  const auto loss_on = [&](std::uint64_t number) {
    task->draw_batch(100, number);
    return static_cast<float>(task->loss(genes));
  };
  const Score test = task->score(genes, Split::test);
  const std::set<float> losses{
      loss_on(0),
      loss_on(1),
      loss_on(0),
      static_cast<float>(test.loss),
      static_cast<float>(task->score(genes, Split::validation).loss),
      static_cast<float>(task_of("pendulum", 2)->score(genes, Split::test).loss)};
  CHECK(losses.size() == 5);
  CHECK(task->score(genes, Split::test).loss == test.loss);
  CHECK(test.mean_return == -test.loss);

  std::vector<float> cases(100);
  const float mean = task->loss(genes, cases);
  CHECK(std::accumulate(cases.begin(), cases.end(), 0.0) / 100 == Approx(mean));
}

TEST_CASE("a policy that does nothing gets the return that its task promises") {
  const auto idle_return = [](std::string_view name) {
    const std::shared_ptr<Task> task = task_of(name);
    return -task->loss(std::vector<float>(task->layout().size()), {});
  };
  CHECK(idle_return("mountain_car") == -200);
  CHECK(idle_return("acrobot") == -500);
  CHECK(idle_return("mountain_car_continuous") == 0);
}

TEST_CASE("a broken network has no loss on any control task") {
  for (const Environment& environment : environments()) {
    const std::shared_ptr<Task> task = task_of(environment.rules.name);
    std::vector<float> genes = random_genes(task->layout(), 1);
    genes.back() = std::numeric_limits<float>::quiet_NaN();
    CHECK(std::isnan(task->loss(genes, {})));
  }
}

TEST_CASE("each episode is one evaluation, and gradient trainers are refused") {
  const Json record = trained("pendulum:episodes=5", "random_search:population=4", 20);
  CHECK(record["evaluations"] == 20);
  CHECK(record["iterations"] == 1);
  CHECK_THROWS_AS(trained("cartpole", "adam", 10), Unsuited);
}

TEST_CASE("a saved policy turns raw observations into actions") {
  const Sandbox sandbox;
  sandbox.write("seen.csv", "angle,angular_velocity,position,velocity\n0.1,1,0,0\n-0.1,-1,0,0\n");
  const Completed pushes = sandbox.shell(
      "brood train --problem cartpole --trainer cma_es --stop-when-solved --out m.json >&2 && "
      "brood predict m.json --data seen.csv | cut -d, -f1");
  CHECK(pushes.out == "prediction\n1\n0\n");
}
