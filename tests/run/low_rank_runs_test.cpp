// Whole runs with low-rank children.

#include <malloc.h>

#include "brood/plugin.hpp"
#include "run/planning.hpp"
#include "support/each_simd.hpp"

using namespace brood;
using namespace brood::testing;

namespace {

/// Rows whose class, or amount, is the sign of their first input.
struct Wide {
  std::size_t inputs = 40;
  std::size_t objective = 0;

  void declare(Parameters& parameters) {
    parameters.add("inputs", inputs, {1, 1e4}, "");
    parameters.add("objective", objective, {0, 4}, "");
  }
  static void network(NetworkSettings& settings) { settings.activation = "relu"; }
  Dataset dataset(std::uint64_t seed) const {
    Dataset data{inputs, 2, Activation::softmax};
    data.objective = static_cast<Objective>(objective);
    if (data.objective == Objective::absolute_error)
      data.outputs = 1, data.output = Activation::linear;
    Random random(seed, Purpose::data);
    for (Rows* rows : {&data.train, &data.validation, &data.test}) {
      rows->inputs.resize(200 * inputs);
      random.fill_normal(rows->inputs);
      for (std::size_t row = 0; row < 200; ++row)
        rows->targets.push_back(rows->inputs[row * inputs] > 0 ? 1 : 0);
    }
    return data;
  }
};

/// A user's mutation of low rank.
struct NormalFactors {
  static Needs needs(const Facts&) { return {.family = 3}; }
  static void perturb(const Generation& generation, const Family& family, Random& random) {
    for (std::size_t l = 0; l < generation.layout.layers.size(); ++l)
      random.fill_normal(family.inputs(l), 0.01F);
    random.fill_normal(family.all_neurons(0, family.size()));
  }
};

Plan plan_of(const std::string& problem, Json trainer, std::size_t generations) {
  static const Registry registry = [] {
    Registry all = builtin_registry();
    all.add<Wide>("wide", "");
    all.add<NormalFactors>("normal_factors", "");
    return all;
  }();
  trainer.emplace("name", "ga");
  return Planner(registry).plan(
      {{"problem", problem}, {"trainer", trainer}, {"budget", {{"generations", generations}}}});
}

const std::vector<Json>& trainers() {
  static const std::vector<Json> all{
      {{"population", 32}},
      {{"population", 30}, {"momentum", 0.3}, {"elitism", "best:count=2"}},
      {{"population", 16}, {"elitism", "plus"}, {"mutation", "low_rank:rank=2"}},
      {{"population", 16}, {"elitism", "crowding"}, {"selection", "lexicase"}},
      {{"population", 16}, {"crossover", "weighted"}, {"elitism", "best"}},
      {{"population", 16}, {"crossover", "none"}, {"selection", "truncation:parents=1"}},
      {{"population", 16}, {"mutation", "normal_factors"}},
      {{"name", "islands"}, {"population", 8}, {"interval", 2}},
      {{"name", "open_es"}},
      {{"name", "pgpe"}, {"rank", 2}}};
  return all;
}

/// The largest difference between the loss that each member was given, and
/// that of the genes of the member `offset` places on.
double largest_error(const Plan& plan, std::size_t offset) {
  Run run(plan, 1);
  for (int generation = 0; generation < 3; ++generation) run.step();
  const Population members = run.progress().population;
  double largest = 0;
  for (std::size_t i = 0; i < members.size(); ++i)
    largest = std::max(largest, std::abs(members.exact_loss(i) -
                                         run.loss_of(members[(i + offset) % members.size()])));
  return largest;
}

}  // namespace

TEST_CASE("low-rank runs repeat on any threads and instruction set, and when resumed") {
  for (const Json& trainer : trainers()) {
    CAPTURE(trainer.dump());
    const Plan plan = plan_of("wide", trainer, 20);
    const Json record = timeless(run(plan, 1).record);
    REQUIRE(record["status"] == "ok");
    CHECK(timeless(run(plan, 1, {3}).record) == record);
    for_each_simd([&] { CHECK(timeless(run(plan, 1).record) == record); });

    // Reading the population writes its members out, which must change nothing.
    Run first(plan, 1, {.observer = [](const Progress& progress) {
                for (std::size_t i = 0; i < progress.population.size(); i += 2)
                  CHECK(!progress.population[i].empty());
              }});
    for (int generation = 0; generation < 8; ++generation) first.step();
    Run second(plan, 1);
    second.restore(first.save());
    while (!second.over()) second.step();
    CHECK(second.finish().record["fingerprint"] == record["fingerprint"]);
  }
}

TEST_CASE("a member's loss is that of its genes, however it was scored") {
  for (const std::string problem : {"wide", "wide:objective=3", "wide:objective=4", "xor:bits=3"})
    for (const Json& trainer : std::span(trainers()).first(7)) {
      CAPTURE(problem, trainer.dump());
      const Plan plan = plan_of(problem, trainer, 20);
      CHECK(largest_error(plan, 0) < 2e-5);
      CHECK(largest_error(plan, 7) > 2e-5);
    }
}

TEST_CASE("the GA and the strategies learn with low-rank noise, and not without selection") {
  const auto accuracy = [](const Json& trainer) -> double {
    return run(plan_of("wide:inputs=12", trainer, 300), 1).record["test"]["accuracy"];
  };
  CHECK(accuracy({{"population", 64}}) > 0.85);
  CHECK(accuracy({{"name", "open_es"}}) > 0.8);
  CHECK(accuracy({{"name", "pgpe"}}) > 0.8);
  CHECK(accuracy({{"population", 64}, {"selection", "random"}}) < 0.7);
}

TEST_CASE("the noise's size still adapts where all children are one family") {
  const auto loss = [](const char* mutation) -> double {
    return run(plan_of("sine", {{"mutation", mutation}}, 600), 1).record["train"]["loss"];
  };
  CHECK(loss("low_rank:family=64,sigma=4") < 0.003);
  CHECK(loss("low_rank:family=64,sigma=4,adaptation=0") > 0.003);
}

TEST_CASE("a low-rank child costs one evaluation, and choosing the model little") {
  const Json record =
      run(plan_of("wide:inputs=300", {{"population", 50}, {"batch", 20}}, 99), 1).record;
  CHECK(record["evaluations"] == 100 * 50 * 20 / 200);
  CHECK(record["selection_evaluations"] < 10);
}

#ifndef __SANITIZE_ADDRESS__  // it has an allocator of its own
TEST_CASE("low-rank children take no memory for their weights") {
  const auto megabytes = [](const char* mutation) {
    const auto used = [] { return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd); };
    const double before = used();
    Run run(plan_of("wide:inputs=1000",
                    {{"population", 1000}, {"batch", 4}, {"mutation", mutation}}, 3),
            1);
    while (!run.over()) run.step();
    return (used() - before) / 1e6;
  };
  CHECK(megabytes("low_rank") < 12);
  CHECK(megabytes("gaussian") > 120);
}
#endif
