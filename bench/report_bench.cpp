#include <benchmark/benchmark.h>

#include <vector>

#include "brood/core/random.hpp"
#include "brood/statistics/comparison.hpp"
#include "brood/statistics/intervals.hpp"

namespace brood {
namespace {

std::vector<double> scores(std::size_t count, std::uint64_t seed) {
  Random random(seed, Purpose::statistics);
  std::vector<double> values(count);
  for (double& value : values) value = random.normal();
  return values;
}

/// A report makes one or two for each configuration, which is most of its arithmetic.
void report_bootstrap(benchmark::State& state) {
  const std::vector<double> values = scores(state.range(0), 1);
  while (state.KeepRunning())
    benchmark::DoNotOptimize(statistics::interquartile_mean_interval(values));
}
BENCHMARK(report_bootstrap)->Arg(20)->Arg(1000)->Unit(benchmark::kMicrosecond);

/// 50 pairs is the largest exact test.
void report_wilcoxon(benchmark::State& state) {
  const std::vector<double> a = scores(state.range(0), 1);
  const std::vector<double> b = scores(state.range(0), 2);
  while (state.KeepRunning()) benchmark::DoNotOptimize(statistics::wilcoxon(a, b));
}
BENCHMARK(report_wilcoxon)->Arg(50)->Arg(1000)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace brood
