// One period of a sine on 200 points: x = i / 199, target (sin(2 pi x - pi) + 1) / 2.

#include <numbers>

#include "brood/data/encoding.hpp"
#include "brood/plugin.hpp"

namespace {

struct Sine {
  static void network(brood::NetworkSettings& settings) { settings.hidden = {16, 16}; }

  static brood::Dataset dataset(std::uint64_t) {
    constexpr int points = 200;
    brood::Dataset data{.output = brood::Activation::sigmoid, .solved_below = 2e-5F};
    for (int i = 0; i < points; ++i) {
      const double x = i / (points - 1.0);
      data.train.inputs.push_back(x);
      data.train.targets.push_back((std::sin(std::numbers::pi * (2 * x - 1)) + 1) / 2);
    }
    // A saved model takes the angle in radians, and gives its sine.
    brood::Encoding encoding = brood::plain_encoding(1, -std::numbers::pi, 2 * std::numbers::pi);
    encoding.targets[0].center = -1;
    encoding.targets[0].scale = 2;
    data.encoding = brood::encoding_to_json(encoding);
    return data;
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Sine>("sine", "one period of a sine on 200 points; solved at a loss under 2e-5");
}
