#include <benchmark/benchmark.h>

#include "brood/problems/task.hpp"
#include "brood/run/run.hpp"

namespace {

using namespace brood;

/// A fitness call for a policy that has learned its task. Items are episodes.
void control(benchmark::State& state, const std::string& name) {
  const Registry registry = builtin_registry();
  const Json budget{{"evaluations", 1e5}, {"stop_when_solved", true}};
  const Plan plan =
      Planner(registry).plan({{"problem", name}, {"trainer", "cma_es"}, {"budget", budget}});
  const std::vector<float> policy = run(plan, 1).weights;
  const std::shared_ptr<Task> task = plan.problem->open(plan.network, 1);
  constexpr std::size_t episodes = 16;  // one in each vector lane
  task->draw_batch(episodes, 0);
  double loss = 0;
  while (state.KeepRunning()) loss = task->loss(policy, {});
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(episodes));
  state.counters["return"] = -loss;
}
BENCHMARK_CAPTURE(control, cartpole, "cartpole");
BENCHMARK_CAPTURE(control, acrobot, "acrobot");
BENCHMARK_CAPTURE(control, mountain_car, "mountain_car");
BENCHMARK_CAPTURE(control, mountain_car_continuous, "mountain_car_continuous");
BENCHMARK_CAPTURE(control, pendulum, "pendulum");
BENCHMARK_CAPTURE(control, double_pole, "double_pole");

}  // namespace
