// A trainer for brood. Try it with:  brood train --problem multiplication
//   --plugin my_trainer.cpp --trainer my_trainer:sigma=0.01
#include <brood/plugin.hpp>

/// A hill climber: it takes a random step, and keeps it if the loss falls.
struct MyTrainer {
  float sigma = 0.005F;  // the default
  brood::Floats best;

  // Declared parameters can be listed, set and swept: a name, a member, a range and a help text.
  void declare(brood::Parameters& all) { all.add("sigma", sigma, {0, 1}, "the size of a step"); }

  void start(brood::Session& session) {
    best.resize(session.evaluator.layout().size());
    brood::Random random = session.random(brood::Purpose::initialisation);
    session.evaluator.initialise(best, random);
  }

  // One iteration. The evaluator charges each call to the budget, and also has gradient().
  void step(brood::Session& session) {
    brood::Floats trial = best;
    session.random(brood::Purpose::mutation).add_normal(trial, sigma);
    session.evaluator.draw_batch(0, session.iteration);  // all the rows, or fresh episodes
    if (session.evaluator.exact_loss(trial) < session.evaluator.exact_loss(best)) best = trial;
  }

  // The network that it would hand in now.
  brood::ConstGenes model() const { return best; }
  // Every member that step() changes, so that a checkpoint can save and restore it.
  void archive(brood::Archive& archive) { archive(best); }
};

BROOD_PLUGIN(registry) { registry.add<MyTrainer>("my_trainer", "my own trainer"); }
