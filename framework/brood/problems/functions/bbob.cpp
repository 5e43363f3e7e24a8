// The 24 noiseless BBOB functions, from the Python package ioh. The loss is the function's value
// less its optimal value.

#include "brood/plugin.hpp"
#include "brood/problems/python_host.hpp"

namespace {

using namespace brood;

class Bbob final : public Problem {
 public:
  void adapt(const Facts&) override {}
  void declare(Parameters& parameters) override {
    parameters.add("function", function_, {1, 24}, "its number in the suite");
    parameters.add("dimensions", dimensions_, {2, 1000, true}, "genes");
    parameters.add("instance", instance_, {1, 1e5}, "decides the shift and the rotation");
  }
  /// Finds a missing package before any trial starts.
  void prepare(const Facts&) override { fitness(); }

  Facts facts() const override {
    return {.why_no_gradient = "BBOB's functions are black boxes",
            .goal = 1e-8,
            .bounds = {dimensions_, -5, 5}};
  }
  void network(NetworkSettings&) const override {}
  std::string describe() const override { return {}; }
  std::string show(Network&) const override { return {}; }

  std::shared_ptr<Task> open(const NetworkSettings& settings, std::uint64_t seed) const override {
    return make_batch_task(fitness(), {}, facts(), settings, seed);
  }

 private:
  BatchFitness fitness() const {
    return python_host(title).make_fitness(
        "_bbob.distance_to_optimum",
        {{"function", function_}, {"dimensions", dimensions_}, {"instance", instance_}});
  }

  std::size_t function_ = 1;
  std::size_t dimensions_ = 10;
  std::size_t instance_ = 1;
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add({.kind = Kind::problem,
                .name = "bbob",
                .summary = "a plain vector: one of the 24 BBOB functions; needs the Python package",
                .create = [] { return std::make_unique<Bbob>(); },
                .traits = {.yields_name = true},
                .method = batch_method});
}
