#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <unistd.h>

#include "brood/store/results.hpp"
#include "brood/sweep/sweep.hpp"
#include "brood/system/files.hpp"

namespace {

namespace fs = std::filesystem;

constexpr int trials = 2000;

/// Trials that do next to nothing, so that what is timed is the sweep around them.
struct Study {
  fs::path folder = fs::temp_directory_path() / fmt::format("brood-sweep-bench-{}", getpid());
  brood::SweepOptions options{.out = folder / "results", .threads = 1};

  explicit Study(std::int64_t seeds) {
    fs::create_directories(folder);
    brood::write_file(folder / "study.toml", fmt::format(R"(
seeds = {}
budget = {{ generations = 1 }}
problem = {{ name = "xor" }}
trainer = {{ population = 4, init_range = {{ min = 1, max = 2, steps = {} }} }})",
                                                         seeds, trials / seeds));
  }
  ~Study() { fs::remove_all(folder); }
  void run() const { brood::run_sweep(folder / "study.toml", options); }
};

void sweep_afresh(benchmark::State& state) {
  const Study study(state.range());
  for ([[maybe_unused]] auto iteration : state) {
    fs::remove_all(study.options.out);
    study.run();
  }
  state.SetItemsProcessed(state.iterations() * trials);
}

void sweep_when_done(benchmark::State& state) {
  const Study study(state.range());
  study.run();
  for ([[maybe_unused]] auto iteration : state) study.run();
  state.SetItemsProcessed(state.iterations() * trials);
}

void read_results(benchmark::State& state) {
  const Study study(100);
  study.run();
  for ([[maybe_unused]] auto iteration : state)
    brood::read_results({study.options.out}, [](const brood::Json&) {});
  state.SetItemsProcessed(state.iterations() * trials);
}

BENCHMARK(sweep_afresh)->ArgName("seeds")->Arg(1)->Arg(100)->UseRealTime();
BENCHMARK(sweep_when_done)->ArgName("seeds")->Arg(1)->Arg(100)->UseRealTime();
BENCHMARK(read_results);

}  // namespace
