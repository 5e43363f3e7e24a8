// Fitness functions and plain vectors: bounds, doubles, infinities, metrics, goals, and ask and
// tell.

#include <atomic>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <set>

#include "brood/core/error.hpp"
#include "brood/core/vectors.hpp"
#include "brood/problems/task.hpp"
#include "brood/records/record.hpp"
#include "brood/run/search.hpp"
#include "run/planning.hpp"
#include "support/catch.hpp"

using namespace brood;
using namespace brood::testing;

namespace {

std::atomic<long> calls = 0;
std::atomic<long> calls_outside = 0;
double lowest_seen = 0;  // for runs on one thread

/// Very unequal bounds, one gene that is fixed, and an optimum that lies partly on the bounds.
struct Box {
  static constexpr std::array<double, 5> lower{0.1, -1e3, 5, 7, -1e-3};
  static constexpr std::array<double, 5> upper{0.3, 1e3, 6, 7, 0};

  static Bounds bounds() { return {{lower.begin(), lower.end()}, {upper.begin(), upper.end()}}; }
  static double loss(ConstGenes x) {
    for (std::size_t i = 0; i < x.size(); ++i)
      if (!(x[i] >= lower[i] && x[i] <= upper[i])) ++calls_outside;
    return std::pow((x[0] - 0.5) / 0.2, 2) - 1 + std::pow((x[1] - 300) / 2e3, 2) +
           std::pow(x[2] - 5.5, 2) + std::pow((x[4] + 4e-4) / 1e-3, 2);
  }
  static void gradient(ConstGenes x, Genes out) { out[2] = 2 * (x[2] - 5.5F); }
};

/// A bowl whose values are multiples of 2^-20, so that a large constant loses nothing in a double.
struct Bowl {
  double offset = 0;
  double factor = 1;
  bool forbids = false;
  bool inverse = false;

  void declare(Parameters& parameters) {
    parameters.add("offset", offset, {-1e9, 1e9}, "");
    parameters.add("factor", factor, {0, 1e9}, "");
    parameters.add("forbids", forbids, "");
    parameters.add("inverse", inverse, "");
  }
  static Bounds bounds() { return {4, -2, 2}; }
  static Facts facts() {
    return {.metrics = {{"first", UserMetric::descriptor}, {"near", UserMetric::higher_is_better}}};
  }
  double loss(ConstGenes x, std::span<double> metrics) const {
    double error = 0;
    for (const float gene : x) error += (gene - 1.0) * (gene - 1.0);
    metrics[0] = x[0];
    metrics[1] = -error;
    if (forbids && x[0] + x[1] < 1.5) return INFINITY;
    if (inverse) return -1 / std::floor(10 * error);
    lowest_seen = std::min(lowest_seen, error);
    return offset + factor * std::round(error * 0x1p20) * 0x1p-20;
  }
};

/// Learns to repeat its input. An episode may crash, unless the first weight is low.
struct Echo {
  float crash = 0;

  void declare(Parameters& parameters) { parameters.add("crash", crash, {0, 1}, ""); }
  static Facts facts() { return {.noisy = true}; }
  float loss(Network& network, Random& random) const {
    ++calls;
    const float x = random.uniform(-1, 1);
    const float error = network.forward({&x, 1})[0] - x;
    return random.chance(crash) ? INFINITY : error * error;
  }
};

/// A user's own optimizer: the best of each generation is the next one's centre.
struct Greedy {
  Floats centre;

  void start(Session& session) {
    centre.resize(session.evaluator.layout().size());
    Random random = session.random(Purpose::initialisation);
    session.evaluator.initialise(centre, random);
  }
  static Candidates ask(Session& session) { return {.count = 9, .batch = {0, session.iteration}}; }
  void write(const Session& session, std::size_t i, Genes genes) const {
    std::ranges::copy(centre, genes.begin());
    session.random(Purpose::mutation, i).add_normal(genes, 0.1F);
  }
  void tell(Session& session, const Scores& scores) {
    const auto losses = scores.losses();
    write(session, std::ranges::min_element(losses, better) - losses.begin(), centre);
  }
  ConstGenes model() const { return centre; }
  void archive(Archive& archive) { archive(centre); }
};

/// A user's trainer that knows nothing of bounds.
struct Wanderer {
  Floats genes;

  void start(Session& session) { genes.resize(session.evaluator.layout().size()); }
  void step(Session& session) {
    session.random(Purpose::mutation).add_normal(genes, 1e4F);
    session.evaluator.loss(genes);
  }
  ConstGenes model() const { return genes; }
  void archive(Archive& archive) { archive(genes); }
};

const Registry& registry() {
  static const Registry all = [] {
    Registry components = builtin_registry();
    components.add<Box>("box", "");
    components.add<Bowl>("bowl", "");
    components.add<Echo>("echo", "");
    components.add<Greedy>("greedy", "");
    components.add<Wanderer>("wanderer", "");
    return components;
  }();
  return all;
}

Plan plan_of(const std::string& problem, const Json& trainer, const Json& budget) {
  static Planner planner(registry());
  return planner.plan({{"problem", problem},
                       {"trainer", trainer},
                       {"budget", budget.is_number() ? Json{{"evaluations", budget}} : budget}});
}

Json record_of(const std::string& problem, const Json& trainer, const Json& budget) {
  Json record = run(plan_of(problem, trainer, budget), 1).record;
  if (record["status"] != "ok") FAIL(record["error"]);
  return record;
}

std::vector<std::string> optimizers() {
  std::vector<std::string> names;
  for (const Registry::Entry& entry : registry().entries())
    if (entry.method == "tell") names.push_back(entry.name);
  return names;
}

}  // namespace

TEST_CASE("the test functions and their gradients match their formulas") {
  const double pi = std::numbers::pi;
  const std::map<std::string, std::function<double(const std::vector<double>&)>> formulas{
      {"sphere",
       [](const auto& z) { return std::inner_product(z.begin(), z.end(), z.begin(), 0.0); }},
      {"rosenbrock",
       [](const auto& z) {
         double total = 0;
         for (std::size_t i = 0; i + 1 < z.size(); ++i)
           total += 100 * std::pow(std::pow(z[i] + 1, 2) - (z[i + 1] + 1), 2) + z[i] * z[i];
         return total;
       }},
      {"rastrigin", [pi](const auto& z) {
         double total = 0;
         for (const double each : z) total += each * each + 10 - 10 * std::cos(2 * pi * each);
         return total;
       }}};
  // The sphere's gradient at 0 is -2 times the optimum, which all three share.
  std::vector<float> x(19), optimum(19), gradient(19);
  plan_of("sphere:dimensions=19", "ga", 1).problem->open({}, 1)->gradient(x, optimum);
  for (float& gene : optimum) gene /= -2;
  for (const float gene : optimum) CHECK(std::abs(gene) == Approx(2).margin(1));

  Random(1, Purpose::data).fill_uniform(x, -5, 5);
  for (const auto& [name, formula] : formulas) {
    CAPTURE(name);
    const auto task = plan_of(name + ":dimensions=19", "ga", 1).problem->open({}, 1);
    CHECK(task->loss(optimum) == 0);
    std::vector<double> z;
    for (std::size_t i = 0; i < x.size(); ++i) z.push_back(double{x[i]} - optimum[i]);
    CHECK(task->gradient(x, gradient) == Approx(formula(z)).epsilon(1e-6));
    for (std::size_t i = 0; i < x.size(); ++i) {
      std::vector<double> above = z, below = z;
      above[i] += 1e-5, below[i] -= 1e-5;
      CHECK(gradient[i] == Approx((formula(above) - formula(below)) / 2e-5).epsilon(1e-4));
    }
  }
}

TEST_CASE("every operator and every trainer keeps within unequal bounds") {
  Box::loss(std::array<float, 5>{0.3F, 0, 5, 7, 0});  // as a float, 0.3 is above 0.3
  REQUIRE(calls_outside.exchange(0) == 1);
  std::vector<Json> trainers;
  for (const std::string& name : names_in(registry(), Kind::trainer)) trainers.emplace_back(name);
  for (const Kind kind : {Kind::selection, Kind::crossover, Kind::mutation, Kind::elitism})
    for (const std::string& name : names_in(registry(), kind))
      trainers.push_back({{name_of(kind), name}});
  std::vector<Json> unsuited;
  for (const Json& trainer : trainers) try {
      CAPTURE(trainer);
      const Outcome outcome = run(plan_of("box", trainer, 600), 1);
      REQUIRE(outcome.record["status"] == "ok");
      CHECK(outcome.record["train"]["loss"] == Box::loss(outcome.weights));
      CHECK(calls_outside.exchange(0) == 0);
    } catch (const Unsuited&) {
      unsuited.push_back(trainer.front());
    }
  CHECK(unsuited == std::vector<Json>{"aligned", "safe"});  // these compare neurons on rows
}

TEST_CASE("with its defaults a search follows each gene's own scale") {
  for (const char* trainer : {"ga", "cma_es", "sep_cma_es"})
    CHECK(record_of("box", trainer, 4000)["train"]["loss"] < 1e-5);
  CHECK(record_of("box", "random_search", 4000)["train"]["loss"] > 1e-3);
  CHECK_THROWS_WITH(Bounds({0, 2}, {1, 1}), has_text("gene 1"));
  CHECK_THROWS_AS(Planner(registry()).plan({{"problem", "box"}, {"network", {{"hidden", {3}}}}}),
                  Unsuited);
}

TEST_CASE("a constant or a factor in the loss changes no bit of a search that uses ranks") {
  std::vector<Json> trainers{
      {{"elitism", "plus"}}, {{"elitism", "crowding"}}, {{"mutation", "one_fifth"}}};
  for (const std::string& name : optimizers()) trainers.emplace_back(name);
  for (const Json& trainer : trainers) {
    CAPTURE(trainer);
    const Json plain = record_of("bowl", trainer, 5000);
    for (const char* changed : {"bowl:offset=-4", "bowl:offset=1e9", "bowl:factor=1024"})
      CHECK(record_of(changed, trainer, 5000)["fingerprint"] == plain["fingerprint"]);
  }
  const Json by_value{{"selection", "roulette:scaling=none"}};
  CHECK(record_of("bowl:offset=1e9", by_value, 500)["fingerprint"] !=
        record_of("bowl", by_value, 500)["fingerprint"]);

  const auto curve =
      record_of("bowl:offset=1e9", "ga", 500)["curve"]["loss"].get<std::set<double>>();
  CHECK(curve.size() > 5);
}

TEST_CASE("infinite losses are scores like any other") {
  for (const std::string& selection : names_in(registry(), Kind::selection)) {
    CAPTURE(selection);
    const Json trainer{{"selection", selection}, {"elitism", "plus"}};
    CHECK(record_of("bowl:inverse=true", trainer, 3000)["train"]["loss"] == "-Infinity");
    CHECK(record_of("bowl:forbids=true", trainer, 3000)["train"]["loss"] < 0.1);
  }
  for (const char* trainer : {"cma_es", "open_es"})
    CHECK(record_of("bowl:forbids=true", trainer, 3000)["train"]["loss"] < 0.1);

  const Json crashing = record_of("echo:crash=0.05", "ga", 8000)["test"];
  CHECK(crashing["loss"] == "Infinity");
  CHECK(crashing["infinite_episodes"].get<double>() == Approx(5).margin(4));
  CHECK(crashing["finite_loss"] < 0.05);
}

TEST_CASE("the lowest loss ever scored is returned, with its metrics") {
  lowest_seen = INFINITY;
  const Outcome outcome =
      run(plan_of("bowl", {{"elitism", "none"}, {"mutation", "gaussian:sigma=0.5"}}, 3000), 1);
  const Json& record = outcome.record;
  CHECK(record["train"]["near"] == -lowest_seen);
  CHECK(record["train"]["first"] == outcome.weights[0]);
  CHECK(record["selection_evaluations"] == 0);
  CHECK(!record["config"].contains("network"));

  const auto typed = record.get<records::Record>();
  CHECK(typed.train->find("near")->direction == records::Direction::higher);
  CHECK(typed.curve.metrics.at("near").back() == -lowest_seen);
  CHECK(typed.curve.metrics.at("near").front() < -lowest_seen);
}

TEST_CASE("a problem or the budget can state a goal") {
  const Json own = record_of("sphere", "ga", {{"evaluations", 1e5}, {"stop_when_solved", true}});
  CHECK(own["solved_at"] == own["evaluations"]);
  CHECK(own["train"]["loss"] <= 1e-8);
  for (const char* problem : {"bowl", "echo", "sine"}) {
    CAPTURE(problem);
    const Json record = record_of(
        problem, "ga", {{"evaluations", 1e5}, {"stop_when_solved", true}, {"goal", 0.02}});
    CHECK(record["evaluations"] < 2e4);
    CHECK(record[record["validation"].is_null() ? "train" : "validation"]["loss"] <= 0.02);
  }
  CHECK(record_of("bowl", "ga", 100)["solvable"] == false);
}

TEST_CASE("choosing and testing the model cost at most a fifth more, unless told otherwise") {
  const auto played = [](const Json& budget) {
    calls = 0;
    const Json record = record_of("echo", "ga", budget);
    CHECK(calls == record["evaluations"].get<long>() + record["selection_evaluations"].get<long>() +
                       record["test"]["episodes"].get<long>() + 1);
    return static_cast<double>(calls);
  };
  for (const int budget : {300, 777, 2000, 4100, 20'000}) CHECK(played(budget) <= 1.2 * budget);
  CHECK(played({{"evaluations", 2000}, {"model_selection_cost", "unlimited"}}) > 4000);
}

TEST_CASE("a caller that steps a run, or scores its candidates, gets the bits of run()") {
  std::vector<std::pair<std::string, Json>> runs{
      {"xor", {{"selection", "lexicase"}}},
      {"spirals", {{"batch", 30}, {"elitism", "retest"}}},
      {"xor", {{"mutation", "gradient"}}}};
  for (const std::string& name : optimizers())
    for (const char* problem : {"rosenbrock", "echo"}) runs.emplace_back(problem, name);
  for (const auto& [problem, trainer] : runs) {
    CAPTURE(problem, trainer);
    const Plan plan = plan_of(problem, trainer, 333);
    const Json expected = timeless(run(plan, 3).record);

    Run stepped(plan, 3, {.threads = 2});
    while (!stepped.over()) stepped.step();
    CHECK(timeless(stepped.finish().record) == expected);

    Run scored(plan, 3);
    while (!scored.over()) {
      const Matrix& candidates = scored.ask();
      std::vector<double> losses(candidates.rows());
      for (std::size_t i = 0; i < losses.size(); ++i) losses[i] = scored.loss_of(candidates[i]);
      scored.tell(losses);
    }
    CHECK(timeless(scored.finish().record) == expected);
  }
}

TEST_CASE("a search needs no problem, and survives calls in the wrong order") {
  Search search(Box::bounds(), {{"budget", {{"evaluations", 500}}}}, 1);
  CHECK_THROWS_WITH(search.tell(std::vector<double>(3)), has_text("needs an ask()"));
  while (!search.over()) {
    search.ask();
    const Matrix& candidates = search.ask();
    std::vector<double> losses(candidates.rows());
    CHECK_THROWS_WITH(search.tell(std::vector<double>(losses.size() + 1)), has_text("ask() gave"));
    for (std::size_t i = 0; i < losses.size(); ++i) losses[i] = Box::loss(candidates[i]);
    search.tell(losses);
  }
  CHECK(search.finish().record["fingerprint"] == record_of("box", "ga", 500)["fingerprint"]);
  CHECK_THROWS_AS(Run(plan_of("sphere", "adam", 9), 1).ask(), Unsuited);
}

TEST_CASE("an observer sees every generation, with its sorted population") {
  std::vector<std::uint64_t> seen;
  run(plan_of("sphere", "ga:population=7", {{"generations", 300}}), 1,
      {.observer = [&](const Progress& now) {
        seen.push_back(now.iterations);
        CHECK(now.population.size() == 7);
        CHECK(std::ranges::is_sorted(now.population.exact_losses()));
        CHECK(now.loss <= now.population.exact_loss(0));
      }});
  CHECK(seen.size() == 301);
  CHECK(seen.back() == 300);
}

TEST_CASE("a plugin may take the name of a new built-in, but of no other") {
  Registry own = builtin_registry();
  own.add<Box>("sphere", "");
  CHECK(Planner(own).plan({{"problem", "sphere"}}).facts.weights == 5);
  CHECK_THROWS_WITH(own.add<Box>("sphere", ""), has_text("already"));
  CHECK_THROWS_WITH(own.add<Box>("sine", ""), has_text("already"));
}
