// Says how many live steps a recorded cart-pole run simulated, by repeating it with a counter, and
// gives brood's loss for the case's weights from the case's start states.

#include <numeric>

#include "brood/problems/control/control_task.hpp"
#include "brood/run/run.hpp"
#include "driver.hpp"

namespace {

using namespace brood;

const Environment& cartpole() { return environment_named("cartpole"); }

double live_steps = 0;

/// An episode's return is its number of steps.
void play_and_count(const Layout& layout, const float* genes, const float* starts,
                    std::span<float> returns) {
  constexpr std::size_t held_out = 100;  // those are not the trainer's work
  cartpole().play(layout, genes, starts, returns);
  if (returns.size() != held_out)
    live_steps += std::accumulate(returns.begin(), returns.end(), 0.0);
}

struct CountedCartPole {
  static Facts facts() {
    return builtin_registry().make<Problem>(parse_spec("cartpole:episodes=16"), {})->facts();
  }
  static std::shared_ptr<Task> open(const NetworkSettings& network, std::uint64_t seed) {
    static const Environment counted{cartpole().rules, play_and_count};
    return make_control_task(counted, facts().episodes, network, seed);
  }
};

}  // namespace

int main(int, char** arguments) {
  const auto given = read_json(arguments[1]).get<Case>();
  Json config = parse_json(read_json(arguments[2]).at("config").dump(), arguments[2]);
  config["problem"] = "counted";
  Registry registry = builtin_registry();
  registry.add<CountedCartPole>("counted", "");
  const Outcome outcome = run(Planner(registry).plan(config), config["seed"]);

  std::vector<float> starts, returns(given.rows());
  for (std::size_t part = 0; part < 4; ++part)
    for (std::size_t row = 0; row < given.rows(); ++row)
      starts.push_back(given.inputs[row * 4 + part]);
  cartpole().play(outcome.layout, given.weights.data(), starts.data(), returns);
  std::cout << Json{{"steps", live_steps},
                    {"fingerprint", outcome.record["fingerprint"]},
                    {"loss", -std::accumulate(returns.begin(), returns.end(), 0.0) / given.rows()}};
}
