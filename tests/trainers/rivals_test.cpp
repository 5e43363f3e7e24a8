#include <cmath>
#include <numeric>
#include <set>

#include "brood/core/error.hpp"
#include "brood/model/model.hpp"
#include "support/each_simd.hpp"
#include "support/sandbox.hpp"
#include "trainers/course.hpp"

using namespace brood;
using namespace brood::testing;

namespace {

Plan plan_of(const std::string& problem, const Json& trainer, const Json& budget,
             const Json& network = Json::object()) {
  return Planner(registry())
      .plan({{"problem", problem}, {"trainer", trainer}, {"budget", budget}, {"network", network}});
}

/// What a run must repeat.
Json essence(const Outcome& outcome) {
  const Json& record = outcome.record;
  REQUIRE(record["status"] == "ok");
  return {record["fingerprint"], record["evaluations"], record["train"], record["curve"]["loss"]};
}

const std::vector<std::string> rivals{"islands:interval=3,population=16,",
                                      "cosyne:",
                                      "random_search:",
                                      "open_es:",
                                      "pgpe:",
                                      "snes:",
                                      "differential_evolution:",
                                      "sep_cma_es:",
                                      "cma_es:"};

}  // namespace

TEST_CASE("CMA-ES learns a covariance that spans several bands and is folded only now and then") {
  // Steep along one direction that mixes all genes. pycma needs about 48,000 evaluations.
  const auto discus = [](ConstGenes x) {
    const double along = std::accumulate(x.begin(), x.end(), 0.0);
    return sphere(x) + 1e6 * along * along / static_cast<double>(x.size());
  };
  CHECK(Course("cma_es:sigma=0.5", 70, discus).reach(1e-8, 6e4) < 6e4);
}

TEST_CASE("CMA-ES doubles its population at each restart, up to a limit") {
  for (const std::string name : {"cma_es", "sep_cma_es"}) {
    const auto sizes_with = [&](const std::string& settings) {
      Course course(std::string(name).append(":population=2,").append(settings), 2,
                    [](ConstGenes) { return 1.0; });
      std::set<double> sizes;
      for (int generation = 0; generation < 220; ++generation) sizes.insert(course.step());
      return sizes;
    };
    CHECK(sizes_with("growth=2") == std::set<double>{2, 4, 8, 16, 32, 64, 128, 256, 512, 1024});
    CHECK(sizes_with("growth=1") == std::set<double>{2});
    CHECK(sizes_with("restarts=false") == std::set<double>{2});
  }
}

TEST_CASE("OpenES samples mirrored pairs, and its first step is the learning rate downhill") {
  std::vector<std::vector<float>> samples;
  Course course("open_es:population=400,sigma=0.5,learning_rate=0.25", 4, [&](ConstGenes x) {
    samples.emplace_back(x.begin(), x.end());
    return x[0] - x[1] + x[2] - x[3];
  });
  course.step();
  course.step();
  REQUIRE(samples.size() == 800);
  const auto centre = [&](std::size_t pair, std::size_t gene) {
    return (samples[2 * pair][gene] + samples[2 * pair + 1][gene]) / 2;
  };
  double squares = 0;
  for (std::size_t gene = 0; gene < 4; ++gene) {
    CHECK(centre(200, gene) - centre(0, gene) == Approx(gene % 2 == 0 ? -0.25 : 0.25).margin(1e-5));
    for (std::size_t pair = 0; pair < 200; ++pair) {
      CHECK(centre(pair, gene) == Approx(centre(0, gene)).margin(1e-6));
      squares += std::pow(samples[2 * pair][gene] - centre(0, gene), 2);
    }
  }
  CHECK(std::sqrt(squares / 800) == Approx(0.5).epsilon(0.1));
  CHECK_THROWS_WITH(Course("open_es:population=7", 4, sphere), has_text("must be even"));
}

TEST_CASE("random search hands in the best of what it drew, at the odds of geometry") {
  double best = 9;
  int inside = 0;
  Course course("random_search:population=100", 2, [&](ConstGenes x) {
    best = std::min(best, sphere(x));
    inside += sphere(x) < 1 ? 1 : 0;
    return sphere(x);
  });
  for (int generation = 0; generation < 100; ++generation) course.step();
  CHECK(inside / 1e4 == Approx(std::acos(-1) / 4).margin(0.015));
  const double best_drawn = best;
  CHECK(course.model_loss() == best_drawn);
}

TEST_CASE("CoSyNE permutes every weight among all survivors, and scores each network once") {
  constexpr std::size_t genes = 40;
  using Networks = std::vector<std::vector<float>>;
  const auto columns_of = [](const Networks& networks) {
    std::vector<std::multiset<float>> columns(genes);
    for (const std::vector<float>& network : networks)
      for (std::size_t gene = 0; gene < genes; ++gene) columns[gene].insert(network[gene]);
    return columns;
  };
  for (const bool noisy : {false, true})
    for (const std::string settings : {"mutation=none", "mutation=none,shuffle=0", "shuffle=0"}) {
      CAPTURE(noisy, settings);
      Networks scored;
      const auto loss = [&](ConstGenes x) {
        return sphere(scored.emplace_back(x.begin(), x.end()));
      };
      Course course("cosyne:batch=1," + settings, genes, loss, 1, {.noisy = noisy});
      Networks before = std::exchange(scored, {});
      std::ranges::sort(before, {}, sphere);
      before.resize(20);
      REQUIRE(course.step() == 30);
      const Networks after(scored.begin() + 10, scored.end());
      const auto unchanged = std::ranges::count_if(
          after, [&](const auto& network) { return std::ranges::count(before, network) > 0; });
      // Mutation alone spares the best quarter, and it alone makes new values.
      CHECK(unchanged == (settings == "mutation=none" ? 0 : settings == "shuffle=0" ? 5 : 20));
      CHECK((columns_of(after) == columns_of(before)) == settings.starts_with("mutation=none"));
    }
}

TEST_CASE("Deep GA draws normal weights and zero biases, whatever range the problem suggests") {
  const Json request{{"problem", "pendulum"},
                     {"preset", "deep_ga"},
                     {"trainer", {{"population", 40}}},
                     {"network", {{"hidden", {100, 25}}}}};
  Run run(Planner(registry()).plan(request), 1);
  const Matrix& networks = run.ask();
  REQUIRE(networks.rows() == 40);
  const Layout layout(3, {100, 25}, 1, Activation::tanh, Activation::tanh);
  REQUIRE(networks.columns() == layout.size());
  for (const Layer& layer : layout.layers) {
    double squares = 0, fourth_powers = 0, biases = 0;
    for (std::size_t row = 0; row < networks.rows(); ++row)
      for (std::size_t index = 0; index < layer.neurons; ++index) {
        const ConstGenes neuron = layer.neuron(networks[row], index);
        biases += std::abs(neuron.back());
        for (const double weight : neuron.first(layer.inputs))
          squares += weight * weight, fourth_powers += std::pow(weight, 4);
      }
    const auto count = static_cast<double>(networks.rows() * layer.neurons * layer.inputs);
    const double gain = layer.neurons == 1 ? 0.1 : 1;
    CHECK(biases == 0);
    CHECK(std::sqrt(squares / count * layer.inputs) == Approx(gain).epsilon(0.07));
    CHECK(fourth_powers * count / (squares * squares) == Approx(3).margin(0.5));  // uniform: 1.8
  }
}

TEST_CASE("differential evolution keeps a sorted population, of which no rank ever gets worse") {
  Course course("differential_evolution:population=12,restarts=false", 5, rastrigin);
  std::vector<double> before(12, 1e9);
  for (int generation = 0; generation < 30; ++generation, course.step()) {
    const Population members = course.trainer().current_population();
    REQUIRE(members.size() == 12);
    CHECK(std::ranges::is_sorted(members.exact_losses()));
    for (std::size_t i = 0; i < 12; ++i) {
      CHECK(members.exact_loss(i) == rastrigin(members[i]));
      CHECK(members.exact_loss(i) <= std::exchange(before[i], members.exact_loss(i)));
    }
  }
}

TEST_CASE("one island is the genetic algorithm") {
  const Json budget{{"evaluations", 2000}};
  CHECK(essence(run(plan_of("sine", "islands:islands=1,interval=2", budget), 3)) ==
        essence(run(plan_of("sine", "ga", budget), 3)));
}

TEST_CASE("migrants carry the best island's find around the ring, whatever the crossover") {
  // Each island settles in one of many wells, and the last generation shows which.
  const auto wells_in_use = [](const std::string& settings) {
    std::multiset<long> wells;
    const auto landscape = [&](ConstGenes x) {
      const long well = std::lround(4 * x[0]);
      wells.insert(well);
      return Random(well, Purpose::data).uniform() + std::pow(4 * x[0] - well, 2);
    };
    Course course("islands:population=8,patience=never,mutation=gaussian:sigma=0.01," + settings, 2,
                  landscape);
    for (int generation = 0; generation < 45; ++generation) {
      wells.clear();
      course.step();
    }
    return std::set(wells.begin(), wells.end()).size();
  };
  for (const std::string crossover : {"crossover=none", "crossover=centroid"}) {
    CAPTURE(crossover);
    CHECK(wells_in_use(crossover + ",interval=never") > 1);
    CHECK(wells_in_use(crossover + ",interval=8") == 1);
  }
}

TEST_CASE("every rival repeats its run on any threads, any instruction set, and after a stop") {
  for (const std::string& rival : rivals)
    for (const auto& [problem, batch] :
         {std::pair("sine", "batch=all"), {"spirals", "batch=40"}, {"pendulum", "batch=2"}}) {
      CAPTURE(rival, problem);
      const Plan plan =
          plan_of(problem, rival + batch, {{"generations", 14}}, {{"hidden", {12, 12}}});
      const Json expected = essence(run(plan, 5));
      CHECK(essence(run(plan, 5, {3})) == expected);
      if (problem == std::string("sine"))
        for_each_simd([&] { CHECK(essence(run(plan, 5)) == expected); });

      const Sandbox sandbox;
      std::atomic<bool> stop = false;
      const RunOptions stopping{
          .checkpoint = sandbox / "state",
          .stop = &stop,
          .observer = [&](const Progress& progress) { stop = progress.iterations >= 4; }};
      REQUIRE(run(plan, 5, stopping).interrupted);
      CHECK(essence(run(plan, 5, {.checkpoint = stopping.checkpoint})) == expected);
    }
}

TEST_CASE("every strategy resumes to the same bits from before, at and after a restart") {
  const Facts facts{.bounds = {{-1, 0, -9}, {1, 5, 9}}};
  const auto steps = [](ConstGenes x) { return std::floor(sphere(x)); };
  const auto state_of = [](Course& course) {
    Archive saving;
    course.trainer().archive(saving);
    return saving.bytes();
  };
  for (const char* trainer :
       {"cma_es", "sep_cma_es", "snes", "pgpe", "open_es", "differential_evolution"}) {
    CAPTURE(trainer);
    Course whole(trainer, 3, steps, 1, facts);
    bool same = true;
    for (int generation = 0; generation < 100; ++generation) {
      Course resumed(trainer, 3, steps, 1, facts);
      resumed.resume(state_of(whole), generation);
      whole.step();
      resumed.step();
      same = same && state_of(resumed) == state_of(whole);
    }
    CHECK(same);
  }
}

TEST_CASE("every rival goes on from a saved model") {
  const Sandbox sandbox;
  const std::string problem = "rosenbrock:dimensions=20";
  const Outcome first = run(plan_of(problem, "cma_es", {{"evaluations", 2000}}), 1);
  const std::string path = sandbox / "model.json";
  save_model(path, first.layout, first.weights, first.encoding, first.record);
  const double saved = first.record["train"]["loss"];
  for (const std::string& rival : rivals) {
    if (rival == "random_search:") continue;
    CAPTURE(rival);
    const auto first_samples = [&](const Json& network) {
      Run search(plan_of(problem, rival + "batch=all", {{"evaluations", 300}}, network), 2);
      const Matrix& samples = search.ask();
      return std::sqrt(squared_distance(samples[1], first.weights) / 20);
    };
    CHECK(first_samples({{"from", path}}) < 0.4);
    CHECK(first_samples(Json::object()) > 2);
    const Plan plan =
        plan_of(problem, rival + "batch=all", {{"evaluations", 300}}, {{"from", path}});
    CHECK(run(plan, 2).record["train"]["loss"] <= saved);
  }
}

TEST_CASE("every rival spends its budget exactly, at any size") {
  for (const std::string& rival : rivals)
    for (const char* population : {"population=4", "population=26"})
      for (const int evaluations : {1, 30, 777}) {
        CAPTURE(rival, population, evaluations);
        const std::string trainer = rival.substr(0, rival.find(':') + 1) + population;
        CHECK(essence(run(plan_of("xor", trainer, {{"evaluations", evaluations}}), 1))[1] ==
              evaluations);
      }
}

TEST_CASE("with its defaults every rival but random search solves parity and the cart pole") {
  const Json budget{{"evaluations", 1e5}, {"stop_when_solved", true}};
  for (const char* trainer : {"islands", "cosyne", "open_es", "pgpe", "snes",
                              "differential_evolution", "sep_cma_es", "cma_es"})
    for (const char* problem : {"xor:bits=3", "cartpole"}) {
      CAPTURE(trainer, problem);
      CHECK(run(plan_of(problem, trainer, budget), 1).record["solved_at"].is_number());
    }
}

TEST_CASE("full CMA-ES refuses a large network, and names the way out") {
  const auto large = [] { plan_of("sine", "cma_es", Json::object(), {{"hidden", {64, 64}}}); };
  CHECK_THROWS_AS(large(), Unsuited);
  CHECK_THROWS_WITH(large(), has_text("sep_cma_es"));
}
