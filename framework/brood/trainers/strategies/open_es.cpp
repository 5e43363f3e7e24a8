// OpenAI's evolution strategy: samples mean + sigma z and mean - sigma z, turns the losses into
// centred ranks u in [-1/2, 1/2], and gives the gradient sum(u z) / (N sigma) to Adam.
// Salimans, Ho, Chen, Sidor and Sutskever, 2017.

#include "brood/core/adam.hpp"
#include "brood/plugin.hpp"
#include "brood/trainers/strategies/mirrored_strategy.hpp"

namespace {

using namespace brood;

struct OpenEs : MirroredStrategy {
  float l2 = 0;

  void adapt(const Facts& facts) {
    MirroredStrategy::adapt(facts);
    sigma = DefaultStep{.rows = {0.01, 100}, .episodes = {0.3, 3}, .vector = 0.4}(facts);
    learning_rate = DefaultStep{.rows = {0.03, 0.4}, .episodes = {0.2, 2}, .vector = 0.3}(facts);
    if (defaults_for(facts).regime != Regime::generalising) return;
    learning_rate = DefaultStep{.rows = {0.01, 0.8}}(facts);
    l2 = 0.01F;
  }

  void declare(Parameters& parameters) {
    MirroredStrategy::declare(parameters);
    parameters.add("learning_rate", learning_rate, step_sizes, "the scale of Adam's step");
    parameters.add("decay", decay, {0, 1},
                   "sigma and the learning rate are divided by 1 + decay * generation");
    parameters.add("l2", l2, {0, 1000}, "weight decay, added to the gradient");
  }

  void prepare(const Facts& facts) {
    MirroredStrategy::prepare(facts, "open_es");
    if (facts.bounds.width() > 0) unit = facts.bounds.width() / 2;
  }

  void begin_attempt() override {
    MirroredStrategy::begin_attempt();
    adam = Adam(mean.size());
  }

  float spread() const override { return sigma * cooling(); }

  void learn(const Evaluator& evaluator) override {
    estimate_slope(evaluator, unit / spread());
    adam.step(mean, slope, learning_rate * cooling(), unit * l2);
  }

  void archive(Archive& archive) {
    Strategy::archive(archive);
    adam.archive(archive);
  }

 private:
  /// Adam gets the gradient per this length, so that its epsilon suits bounds of any width.
  float unit = 1;
  Adam adam;
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<OpenEs>("open_es", "OpenAI's evolution strategy: mirrored samples, ranks and Adam");
}
