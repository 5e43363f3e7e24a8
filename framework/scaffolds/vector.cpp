// A function of a plain vector for brood. Try it with:
//   brood train --plugin my_vector.cpp --problem my_vector:points=8
#include <brood/plugin.hpp>

/// Spreads points over the unit square, so that they repel each other as little as possible.
struct MyVector {
  std::size_t points = 6;  // the default

  // Declared parameters can be listed, set and swept.
  void declare(brood::Parameters& parameters) {
    parameters.add("points", points, {2, 1000}, "points to place");
  }

  // The number of genes and their bounds. Two vectors give each gene its own.
  brood::Bounds bounds() const { return {2 * points, 0, 1}; }

  // Optional: the names of the metrics, and a `.goal`, the loss that counts as solved.
  brood::Facts facts() const {
    return {.metrics = {{"closest", brood::UserMetric::higher_is_better}}};
  }

  // Lower is better. Runs on many threads at once. Without metrics, leave the last argument out.
  double loss(brood::ConstGenes x, std::span<double> metrics) const {
    double energy = 0;
    double closest = 2;
    for (std::size_t i = 0; i < x.size(); i += 2)
      for (std::size_t k = 0; k < i; k += 2) {
        const double distance = std::hypot(x[i] - x[k], x[i + 1] - x[k + 1]);
        energy += 1 / distance;  // infinity is a bad loss like any other
        closest = std::min(closest, distance);
      }
    metrics[0] = closest;
    return energy;
  }
};

BROOD_PLUGIN(registry) { registry.add<MyVector>("my_vector", "my own function"); }
