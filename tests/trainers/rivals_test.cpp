#include <cmath>
#include <functional>
#include <numeric>
#include <set>

#include "brood/core/error.hpp"
#include "brood/run/counting_evaluator.hpp"
#include "brood/run/run.hpp"
#include "support/each_simd.hpp"
#include "support/sandbox.hpp"

using namespace brood;
using namespace brood::testing;

namespace {

using Function = std::function<double(ConstGenes)>;

double sphere(ConstGenes x) { return std::inner_product(x.begin(), x.end(), x.begin(), 0.0); }

/// Its Hessian's condition is 1e6.
double ellipsoid(ConstGenes x) {
  double total = 0;
  for (std::size_t i = 0; i < x.size(); ++i)
    total +=
        std::pow(1e6, static_cast<double>(i) / static_cast<double>(x.size() - 1)) * x[i] * x[i];
  return total;
}

/// Seen in the basis of the discrete cosine transform, which mixes every coordinate.
double rotated_ellipsoid(ConstGenes x) {
  const auto n = static_cast<double>(x.size());
  std::vector<float> turned;
  for (std::size_t k = 0; k < x.size(); ++k) {
    double sum = 0;
    for (std::size_t i = 0; i < x.size(); ++i)
      sum += x[i] * std::cos(std::acos(-1) / n * (i + 0.5) * (k + 0.5));
    turned.push_back(std::sqrt(2 / n) * sum);
  }
  return ellipsoid(turned);
}

const Registry& registry() {
  static const Registry all = builtin_registry();
  return all;
}

/// A trainer on a function of the genes themselves, which start uniform in [-1, 1].
class Course final : public Task {
 public:
  Course(const std::string& trainer, std::size_t genes, Function function, std::uint64_t seed = 1)
      : Task({genes - 1, {}, 1, Activation::tanh, Activation::linear}),
        function_(std::move(function)),
        evaluator_(*this, {}, {.init = "uniform"}),
        trainer_(registry().make<Trainer>(parse_spec(trainer), evaluator_.facts())),
        session_{evaluator_, registry(), seed} {
    trainer_->start(session_);
  }

  void step() {
    ++session_.iteration;
    trainer_->step(session_);
  }
  double model_loss() { return function_(trainer_->model()); }
  /// The evaluations that it takes to get there, or `most`.
  double reach(double target, double most) {
    while (evaluator_.spent() < most && !(model_loss() < target)) step();
    return std::min(evaluator_.spent(), most);
  }

  bool has(Split) const override { return false; }
  Score score_sample(ConstGenes, Split, std::size_t) const override { return {}; }
  void draw_batch(std::size_t, std::uint64_t) override {}
  void losses(std::span<LossRequest> requests) const override {
    for (LossRequest& each : requests) each.exact_loss = function_(each.genes);
  }

 private:
  Function function_;
  CountingEvaluator evaluator_;
  std::unique_ptr<Trainer> trainer_;
  Session session_;
};

double mean_effort(const std::string& trainer, std::size_t genes, const Function& function) {
  double total = 0;
  for (const int seed : {1, 2, 3}) total += Course(trainer, genes, function, seed).reach(1e-8, 3e4);
  return total / 3;
}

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
                                      "sep_cma_es:",
                                      "cma_es:"};

}  // namespace

// The expected efforts are pycma 4.6.0's medians, from bench/peers/check_rivals.py.
TEST_CASE("CMA-ES learns an ellipsoid at pycma's pace, however it is turned") {
  CHECK(mean_effort("cma_es:sigma=0.5", 10, sphere) == Approx(1260).epsilon(0.15));
  CHECK(mean_effort("cma_es:sigma=0.5", 10, ellipsoid) == Approx(3930).epsilon(0.15));
  CHECK(mean_effort("cma_es:sigma=0.5", 10, rotated_ellipsoid) == Approx(3960).epsilon(0.15));
}

TEST_CASE("CMA-ES learns a covariance that spans several bands and is folded only now and then") {
  // Steep along one direction that mixes all genes. pycma needs about 48,000 evaluations.
  const auto discus = [](ConstGenes x) {
    const double along = std::accumulate(x.begin(), x.end(), 0.0);
    return sphere(x) + 1e6 * along * along / static_cast<double>(x.size());
  };
  CHECK(Course("cma_es:sigma=0.5", 70, discus).reach(1e-8, 6e4) < 6e4);
}

TEST_CASE("separable CMA-ES is quick along the axes, and only there") {
  CHECK(mean_effort("sep_cma_es:sigma=0.5", 10, ellipsoid) < 3000);
  CHECK(Course("sep_cma_es:sigma=0.5", 10, rotated_ellipsoid).reach(1e-8, 1e4) == 1e4);
}

TEST_CASE("a restart takes CMA-ES out of a local optimum") {
  const auto two_wells = [](ConstGenes x) {
    return sphere(x.subspan(1)) + std::min(std::pow(x[0] - 0.7, 2), std::pow(x[0] + 0.7, 2) + 0.1);
  };
  int stuck = 0;
  for (int seed = 1; seed <= 6; ++seed) {
    CHECK(Course("cma_es:sigma=0.01", 3, two_wells, seed).reach(1e-6, 2e4) < 2e4);
    stuck +=
        Course("cma_es:sigma=0.01,restarts=false", 3, two_wells, seed).reach(1e-6, 1000) == 1000;
  }
  CHECK(stuck > 0);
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

TEST_CASE(
    "CoSyNE's shuffle alone makes new networks, out of nothing but each weight's old values") {
  const auto run_with = [](const std::string& shuffle) {
    std::vector<std::set<float>> values(8);
    Course course("cosyne:crossover=none,mutation=none,shuffle=" + shuffle, 8, [&](ConstGenes x) {
      for (std::size_t gene = 0; gene < x.size(); ++gene) values[gene].insert(x[gene]);
      return sphere(x);
    });
    const double first = course.model_loss();
    for (int generation = 0; generation < 30; ++generation) course.step();
    for (const std::set<float>& column : values) CHECK(column.size() == 20);
    return course.model_loss() / first;
  };
  CHECK(run_with("0") == 1);
  CHECK(run_with("5") < 1);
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
    Course course("islands:population=8,patience=never,mutation=gaussian," + settings, 2,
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
  for (const char* trainer : {"islands", "cosyne", "open_es", "sep_cma_es", "cma_es"})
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
