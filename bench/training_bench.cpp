// Trainers, activations, losses and checkpoints, on one core, through the library.

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "brood/network/forward.hpp"
#include "brood/run/run.hpp"
#include "brood/system/machine.hpp"

namespace {

using namespace brood;

/// Random rows of any shape: the time does not depend on the values.
struct Shaped {
  std::size_t rows = 1, inputs = 1, classes = 1;

  void declare(Parameters& parameters) {
    parameters.add("rows", rows, {1, 1e7}, "");
    parameters.add("inputs", inputs, {1, 1e5}, "");
    parameters.add("classes", classes, {1, 1e4}, "1 for regression");
  }
  Dataset dataset(std::uint64_t seed) const {
    Dataset data{inputs, classes, classes > 1 ? Activation::softmax : Activation::sigmoid};
    Random random(seed, Purpose::data);
    data.train.inputs.resize(rows * inputs);
    random.fill_uniform(data.train.inputs, -1, 1);
    for (std::size_t row = 0; row < rows; ++row)
      data.train.targets.push_back(classes > 1 ? random.below(classes) : random.uniform());
    return data;
  }
};

const Registry& registry() {
  static const Registry all = [] {
    Registry components = builtin_registry();
    components.add<Shaped>("shaped", "");
    return components;
  }();
  return all;
}

struct Workload {
  std::string name;
  std::size_t rows, inputs;
  std::vector<std::size_t> hidden;
  std::size_t classes;
  std::string activation;
  std::size_t population, batch;

  Plan plan(const std::string& trainer, const Json& budget) const {
    return Planner(registry())
        .plan({{"problem",
                {{"name", "shaped"}, {"rows", rows}, {"inputs", inputs}, {"classes", classes}}},
               {"network", {{"hidden", hidden}, {"activation", activation}}},
               {"trainer", trainer},
               {"budget", budget}});
  }
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Workload, name, rows, inputs, hidden, classes, activation,
                                   population, batch)

const auto workloads =
    nlohmann::json::parse(std::ifstream(BROOD_SHAPES)).get<std::vector<Workload>>();

const std::string dense = "mutation=probing";

/// Times the training alone, as a record's `seconds` does.
void train(benchmark::State& state, const Workload& work, const std::string& trainer,
           const std::string& simd) {
  use_simd(simd);
  const Plan plan = work.plan(trainer, {{"seconds", 0.3}});
  run(plan, 1);  // Untimed: a virtual machine is slow to hand out memory for the first time.
  double evaluations = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const Json record = run(plan, 1).record;
    if (record["status"] != "ok") state.SkipWithError("the run failed");
    evaluations += record["evaluations"].get<double>();
    state.SetIterationTime(record["cpu_seconds"].get<double>());
  }
  const double rows = evaluations * static_cast<double>(work.rows);
  state.counters["evaluations"] = {evaluations, benchmark::Counter::kIsRate};
  if (plan.profile.counts_epochs)
    state.counters["rows"] = {rows / 3, benchmark::Counter::kIsRate};
  else if (trainer.ends_with(dense))  // other children take less arithmetic than they have weights
    state.counters["flop"] = {2 * rows * static_cast<double>(plan.facts.weights),
                              benchmark::Counter::kIsRate};
  use_simd(available_simd().front());
}

void forward_pass(benchmark::State& state, Activation hidden, Activation output) {
  const Dataset data = Shaped{960, 16, output == Activation::softmax ? 10U : 1U}.dataset(1);
  const Layout layout(data.inputs, {32}, data.outputs, hidden, output);
  Tiles tiles(data.inputs, 1);
  tiles.assign(data.train.inputs, data.train.targets);
  std::vector<float> genes(layout.size());
  Random(1, Purpose::initialisation).fill_normal(genes, 0.3F);
  for ([[maybe_unused]] auto iteration : state)
    benchmark::DoNotOptimize(mean_loss(layout, genes, tiles));
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(tiles.rows()));
}

/// Ten generations of `digits`, each followed by a synced checkpoint.
void checkpoint(benchmark::State& state) {
  const Plan plan = workloads[2].plan("ga:population=256,batch=16", {{"generations", 11}});
  const auto path = std::filesystem::temp_directory_path() / ("brood-bench-" + plan.identity);
  for ([[maybe_unused]] auto iteration : state) {
    run(plan, 1, {.checkpoint = path, .checkpoint_seconds = 0});
    std::filesystem::remove(path);
  }
  state.SetItemsProcessed(state.iterations() * 10);
}
BENCHMARK(checkpoint)->UseRealTime()->Unit(benchmark::kMillisecond);

void add(const std::string& name, const Workload& work, const std::string& trainer,
         const std::string& simd = available_simd().front()) {
  benchmark::RegisterBenchmark(name.c_str(), train, work, trainer, simd)
      ->UseManualTime()
      ->Iterations(1)
      ->Unit(benchmark::kMillisecond);
}

[[maybe_unused]] const bool registered = [] {
  for (const Workload& work : workloads) {
    const std::string ga = fmt::format("ga:batch={},population={}", work.batch, work.population);
    for (const std::string& simd : available_simd())
      if (simd != "portable") add(fmt::format("shapes/ga/{}/{}", simd, work.name), work, ga, simd);
    add("shapes/dense/" + work.name, work, fmt::format("{},{}", ga, dense));
    if (work.name.starts_with("population") || work.batch < work.rows) continue;
    for (const char* trainer : {"sgd:batch=1", "adam:batch=8", "adam:batch=32"})
      add(fmt::format("shapes/{}/{}", trainer, work.name), work,
          trainer + std::string(",learning_rate=0.001"));
  }
  for (const Registry::Entry& entry : registry().entries())
    if (entry.kind == Kind::trainer) add("trainers/" + entry.name, workloads[0], entry.name);
  for (const char* name : {"sigmoid", "tanh", "relu", "leaky_relu"})
    benchmark::RegisterBenchmark(fmt::format("activations/{}", name).c_str(), forward_pass,
                                 activation_named(name), Activation::linear);
  for (const char* name : {"linear", "sigmoid", "softmax"})
    benchmark::RegisterBenchmark(fmt::format("losses/{}", name).c_str(), forward_pass,
                                 Activation::relu, activation_named(name));
  return true;
}();

}  // namespace
