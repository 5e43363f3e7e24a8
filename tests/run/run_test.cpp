#include "brood/run/run.hpp"

#include <limits>

#include "brood/core/error.hpp"
#include "brood/system/files.hpp"
#include "run/planning.hpp"
#include "support/each_simd.hpp"
#include "support/sandbox.hpp"

using namespace brood;
using namespace brood::testing;

namespace {

/// A noisy fitness function with a gradient: learn to double a random number.
struct Doubling {
  bool broken = false;
  void declare(Parameters& parameters) { parameters.add("broken", broken, ""); }
  static Facts facts() {
    return {.differentiable = true, .episodes = 8, .noisy = true, .has_validation = true};
  }
  float loss(Network& network, Random& random) const {
    const float x = random.uniform(-1, 1);
    const float error = network.forward({&x, 1})[0] - 2 * x;
    network.backward({&error, 1});
    return broken ? std::numeric_limits<float>::quiet_NaN() : error * error / 2;
  }
};

/// Six rows that one threshold cannot separate, in three classes of unequal size.
struct Lopsided {
  std::size_t objective = 0;
  float test_input = 0;
  void declare(Parameters& parameters) {
    parameters.add("objective", objective, {0, 3}, "");
    parameters.add("test_input", test_input, {0, 9}, "");
  }
  Dataset dataset(std::uint64_t) const {
    return {.outputs = 3,
            .output = Activation::softmax,
            .train = {{0, 0, 0, 0, 1, 1}, {0, 0, 0, 1, 1, 1}},
            .validation = {{0, 1}, {0, 1}},
            .test = {{test_input}, {0}},
            .objective = static_cast<Objective>(objective)};
  }
};

/// Made-up rows, of three classes or of amounts.
struct Many {
  std::size_t rows = 1;
  std::size_t objective = 0;
  bool classes = true;
  void declare(Parameters& parameters) {
    parameters.add("rows", rows, {1, 1e6}, "");
    parameters.add("objective", objective, {0, 4}, "");
    parameters.add("classes", classes, "");
  }
  Dataset dataset(std::uint64_t seed) const {
    Dataset data{40, classes ? 3U : 1U, classes ? Activation::softmax : Activation::linear};
    data.objective = static_cast<Objective>(objective);
    Random random(seed, Purpose::data);
    data.train.inputs.resize(rows * data.inputs);
    random.fill_uniform(data.train.inputs, -1, 1);
    for (std::size_t row = 0; row < rows; ++row) data.train.targets.push_back(random.below(3));
    return data;
  }
};

struct Thrower {
  static void mutate(Genes, Random&) { throw std::runtime_error("boom"); }
};

Planner& planner() {
  static const Registry registry = [] {
    Registry all = builtin_registry();
    all.add<Doubling>("doubling", "");
    all.add<Lopsided>("lopsided", "");
    all.add<Many>("many", "");
    all.add<Thrower>("thrower", "");
    return all;
  }();
  static Planner kept(registry);
  return kept;
}

Plan plan_of(const std::string& problem, const std::string& trainer, const Json& budget) {
  return planner().plan({{"problem", problem}, {"trainer", trainer}, {"budget", budget}});
}

Json record_of(const std::string& problem, const std::string& trainer, double evaluations) {
  return run(plan_of(problem, trainer, {{"evaluations", evaluations}}), 1).record;
}

/// Returns the record, without its times.
Json check_same_on_any_threads(const Plan& plan, std::uint64_t seed) {
  Json record = timeless(run(plan, seed).record);
  REQUIRE(record["status"] == "ok");
  for (const std::size_t threads : {2, 7})
    CHECK(timeless(run(plan, seed, {threads}).record) == record);
  return record;
}

const std::vector<std::pair<std::string, std::string>> kinds_of_run{
    {"spirals", "ga"},       {"spirals", "ga:batch=50,inheritance=0.5"}, {"doubling", "ga"},
    {"sine", "sgd:batch=1"}, {"spirals", "adam:dropout=0.2,l2=0.001"},   {"doubling", "adam"}};

}  // namespace

TEST_CASE("a seed gives one record on any threads, any instruction set, and from its own config") {
  for (const auto& [problem, trainer] : kinds_of_run) {
    CAPTURE(problem, trainer);
    const Plan plan =
        plan_of(problem, trainer, {{"evaluations", trainer.starts_with("ga") ? 600 : 60}});
    const Json record = check_same_on_any_threads(plan, 5);
    for_each_simd([&] { CHECK(timeless(run(plan, 5).record) == record); });
    CHECK(planner().plan(record["config"]).identity == plan.identity);
    CHECK(run(plan, 6).record["fingerprint"] != record["fingerprint"]);
  }
}

TEST_CASE("threads that share the rows of a few networks change no bit") {
  for (const auto& [problem, hidden] : {std::pair("many:rows=26000", 16),
                                        {"many:rows=2000", 200},
                                        {"many:rows=26000,objective=3", 16},
                                        {"many:rows=26000,classes=false,objective=4", 16}}) {
    CAPTURE(problem);
    const Plan plan = planner().plan({{"problem", problem},
                                      {"network", {{"hidden", {hidden}}, {"activation", "relu"}}},
                                      {"trainer", "ga:population=4,batch=all"},
                                      {"budget", {{"generations", 2}}}});
    check_same_on_any_threads(plan, 1);
  }
}

TEST_CASE("stored runs repeat bit for bit") {
  const auto path = BROOD_SOURCE_DIR "/tests/fixtures/golden-runs.json";
  const Json runs = parse_json(read_file(path), path);
  REQUIRE(!runs.empty());
  for (const Json& stored : runs) {
    CAPTURE(stored);
    const Plan plan = planner().plan(stored["request"]);
    CHECK(run(plan, 1).record["fingerprint"] == stored["fingerprint"]);
  }
}

TEST_CASE("threads that share a wide network's steps change no bit") {
  for (const char* trainer : {"adam:batch=32,dropout=0.1", "sgd:batch=1", "sgd:batch=all"}) {
    CAPTURE(trainer);
    const Plan plan = planner().plan({{"problem", "many:rows=70"},
                                      {"network", {{"hidden", {1000, 200}}}},
                                      {"trainer", trainer + std::string(",learning_rate=0.001")},
                                      {"budget", {{"epochs", 2}}}});
    check_same_on_any_threads(plan, 1);
  }
}

TEST_CASE("a wide network's checkpoint from release 0.1.0 resumes to the same end") {
  const Sandbox sandbox;
  const auto path = sandbox.write(
      "state", read_file(BROOD_SOURCE_DIR "/tests/fixtures/wide-adam-0.1.0.checkpoint"));
  const Plan plan = planner().plan({{"problem", "xor"},
                                    {"network", {{"hidden", {130}}}},
                                    {"trainer", "adam"},
                                    {"budget", {{"epochs", 20}}}});
  const Outcome outcome = run(plan, 1, {.checkpoint = path});
  CHECK(outcome.resumed);
  CHECK(outcome.record["fingerprint"] == "baae6f26fed6ed9a");
  CHECK(timeless(outcome.record) == timeless(run(plan, 1).record));
}

TEST_CASE("twenty iterations equal seven and thirteen") {
  for (const auto& [problem, trainer] : kinds_of_run) {
    CAPTURE(problem, trainer);
    const Sandbox sandbox;
    const Plan plan = plan_of(problem, trainer, {{"generations", 20}, {"epochs", 20}});
    std::atomic<bool> stop = false;
    RunOptions options{
        .checkpoint = sandbox / "deep/state",
        .stop = &stop,
        .observer = [&](const Progress& progress) { stop = progress.iterations >= 7; }};
    REQUIRE(run(plan, 1, options).interrupted);
    const Outcome resumed =
        run(plan, 1, {.checkpoint = options.checkpoint, .checkpoint_seconds = 0});
    CHECK(resumed.resumed);
    CHECK(timeless(resumed.record) == timeless(run(plan, 1).record));

    CHECK_THROWS_WITH(run(plan, 2, options), has_text("other settings"));
    write_file(options.checkpoint, read_file(options.checkpoint) + "x");
    CHECK_THROWS_WITH(run(plan, 1, options), has_text("damaged"));
  }
}

TEST_CASE("a run that the clock stopped is repeated by its config") {
  for (const char* trainer : {"ga", "ga:batch=7", "adam"}) {
    const Json record = run(plan_of("spirals", trainer, {{"seconds", 0.02}}), 1).record;
    CHECK(!record["config"]["budget"].contains("seconds"));
    CHECK(timeless(run(planner().plan(record["config"]), 1).record) == timeless(record));
  }
}

TEST_CASE("work is charged in one currency") {
  const auto spent = [](const std::string& problem, const std::string& trainer) {
    return run(plan_of(problem, trainer, {{"generations", 4}, {"epochs", 4}}), 1)
        .record["evaluations"];
  };
  const std::string ga = "ga:population=10,elitism=best,";
  CHECK(spent("sine", "adam") == 12);
  CHECK(spent("sine", ga + "batch=all") == 10 + 4 * 9);
  CHECK(spent("sine", ga + "batch=50") == 5 * 10 / 4.0);  // the elite is scored again
  CHECK(spent("doubling", ga + "batch=all") == 5 * 10 * 8);
  CHECK(record_of("sine", ga + "batch=all", 1234)["evaluations"] == 1234);
  CHECK(record_of("sine", ga + "batch=all", 3)["evaluations"] == 3);
  CHECK(record_of("sine", "sgd", 10.5)["evaluations"] == 10.5);
}

TEST_CASE("a run that cannot go on fails with its reason") {
  CHECK_THAT(record_of("doubling:broken=true", "ga", 500)["error"],
             has_text("NaN for every model"));
  CHECK_THAT(record_of("doubling", "sgd:learning_rate=1e6", 5000)["error"], has_text("diverged"));
  const Json record = record_of("xor", "ga:mutation=thrower", 500);
  CHECK(record["status"] == "failed");
  CHECK(record["error"] == "mutation thrower: boom");
}

TEST_CASE("both kinds of trainer learn a problem's own fitness function") {
  CHECK(record_of("doubling", "adam:learning_rate=0.01", 20'000)["test"]["loss"] < 1e-3);
  CHECK(record_of("doubling", "ga", 300'000)["test"]["loss"] < 1e-3);
}

TEST_CASE(
    "objectives without a gradient reach their known best, and gradient trainers refuse them") {
  CHECK(record_of("lopsided:objective=1", "ga", 2000)["train"]["accuracy"] == 5.0 / 6);
  CHECK(record_of("lopsided:objective=2", "ga", 2000)["train"]["balanced_accuracy"].get<double>() ==
        Approx((1 + 2.0 / 3) / 2));
  CHECK(record_of("lopsided:objective=3", "ga", 2000)["train"]["f1"].get<double>() ==
        Approx((6.0 / 7 + 0.8) / 2));
  CHECK_THROWS_AS(record_of("lopsided:objective=3", "adam", 1), Unsuited);
}

TEST_CASE("test rows change no weight") {
  for (const char* trainer : {"ga", "adam"})
    CHECK(record_of("lopsided", trainer, 300)["fingerprint"] ==
          record_of("lopsided:test_input=5", trainer, 300)["fingerprint"]);
}

TEST_CASE("the reference runs reach their marks") {
  const Json until_solved{{"stop_when_solved", true}};
  for (const int seed : {1, 2}) {
    CHECK(run(planner().plan({{"problem", "multiplication"}, {"preset", "backprop"}}), seed)
              .record["train"]["accuracy"] >= 0.95);
    CHECK(run(plan_of("multiplication", "ga", until_solved), seed).record["train"]["accuracy"] ==
          1);
    CHECK(run(plan_of("sine", "adam:learning_rate=0.005,batch=1", until_solved), seed)
              .record["train"]["loss"] < 2e-5);
  }
}

TEST_CASE("a request overrides its preset setting by setting") {
  const Json config =
      planner()
          .plan({{"problem", "multiplication"},
                 {"preset", "classic"},
                 {"trainer", {{"mutation", "uniform:rate=0.3"}, {"crossover", "none"}}},
                 {"budget", {{"evaluations", 5}}}})
          .config;
  CHECK(config["trainer"]["mutation"] == Json{{"name", "uniform"}, {"rate", 0.3}, {"range", 0.5}});
  CHECK(config["trainer"]["crossover"] == Json{{"name", "none"}});
  CHECK(config["trainer"]["population"] == 1024);
  CHECK(!config["budget"].contains("generations"));
}

TEST_CASE("a wrong request names the setting at fault") {
  const auto fault = [](Json request) {
    request.emplace("problem", "xor");
    try {
      planner().plan(request);
    } catch (const InputError& error) {
      return error.setting();
    }
    return std::string("accepted");
  };
  CHECK(fault({{"trainer", {{"mutation", "gaussian:sigma=-1"}}}}) == "trainer.mutation.sigma");
  CHECK(fault({{"network", {{"hidden", {0}}}}}) == "network.hidden");
  CHECK(fault({{"budget", {{"epochs", 3}}}}) == "budget");
  CHECK(fault({{"preset", "clasic"}}) == "preset");
  CHECK(fault({{"trainer", {{"population", 1e7}}}, {"network", {{"hidden", {9999, 9999}}}}}) ==
        "trainer");
}
