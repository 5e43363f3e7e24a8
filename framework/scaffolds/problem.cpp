// A problem for brood. Try it with:
//   brood train --plugin my_problem.cpp --problem my_problem:steps=30
#include <brood/plugin.hpp>

/// The network pushes a sliding block, and must bring it to rest at the origin.
struct MyProblem {
  std::size_t steps = 20;  // the default

  // Declared parameters can be listed, set and swept.
  void declare(brood::Parameters& parameters) {
    parameters.add("steps", steps, {1, 10'000}, "pushes in an episode");
  }

  // `noisy` says that episodes start at random; a fitness is the mean over `episodes` of them.
  brood::Facts facts() const {
    return {.inputs = 2, .outputs = 1, .episodes = 4, .steps = steps, .noisy = true};
  }

  // The loss of one episode; lower is better. Runs on many threads: draw only from `random`.
  double loss(brood::Network& network, brood::Random& random) const {
    std::array<float, 2> block{random.uniform(-1, 1), 0};  // its position and its speed
    for (std::size_t step = 0; step < steps; ++step) {
      block[1] += 0.1F * std::clamp(network.forward(block)[0], -1.0F, 1.0F);
      block[0] += 0.2F * block[1];
    }
    return block[0] * block[0] + block[1] * block[1];
  }
};

BROOD_PLUGIN(registry) { registry.add<MyProblem>("my_problem", "my own problem"); }
