// The baselines: backpropagation with momentum, and Adam. network/update-inl.hpp has the rules.

#include "brood/core/rounding.hpp"
#include "brood/plugin.hpp"

namespace {

using Rule = brood::DescentSettings::Rule;

template <Rule rule>
struct GradientDescent {
  static constexpr auto family = brood::TrainerFamily::gradient;

  static constexpr bool adam = rule == Rule::adam;
  brood::DescentSettings settings{.rule = rule};
  std::unique_ptr<brood::Descent> descent;

  /// An exact fit wants many large steps; a model that must generalise, calmer ones and some decay.
  void adapt(const brood::Facts& facts) {
    const bool generalises = facts.has_validation;
    settings.learning_rate = adam ? (generalises ? 0.002F : 0.01F) : (generalises ? 0.02F : 0.3F);
    if (facts.is_vector())
      settings.learning_rate =
          adam ? brood::two_digits(0.01 * brood::defaults_for(facts).scale) : 1e-4F;
    settings.batch = generalises ? 32 : 8;
    if (generalises && facts.rows > 0)
      settings.l2 =
          brood::to_digits(std::sqrt(facts.inputs) / (8 * static_cast<double>(facts.rows)), 2);
  }

  void declare(brood::Parameters& parameters) {
    parameters.add("learning_rate", settings.learning_rate, {1e-9, 1e9, true}, "the step's scale");
    if (adam) {
      parameters.add("beta1", settings.momentum, {0, 0.9999}, "memory of the mean gradient");
      parameters.add("beta2", settings.beta2, {0, 0.999999}, "memory of its mean square");
      parameters.add("epsilon", settings.epsilon, {1e-20, 1, true}, "guards the division");
    } else {
      parameters.add("momentum", settings.momentum, {0, 0.9999},
                     "share of the last step to repeat");
    }
    parameters.add("batch", settings.batch, {1, 1e9, true}, "rows in a step; 1 is online training")
        .zero_word = "all";
    parameters.add("l2", settings.l2, {0, 1000}, "weight decay; biases are left alone");
    parameters.add("dropout", settings.dropout, {0, 0.99}, "share of hidden neurons dropped");
  }

  static void prepare(const brood::Facts& facts) {
    if (facts.differentiable) return;
    throw brood::Unsuited(std::string(adam ? "adam" : "sgd") +
                          " needs a gradient, and there is none: " + facts.why_no_gradient +
                          "; train with ga instead");
  }

  /// About a million rows, within limits.
  static brood::TrainerProfile profile(const brood::Facts& facts) {
    const auto cases = static_cast<double>(facts.rows > 0 ? facts.rows : facts.episodes);
    const double epochs = std::clamp(std::round(1e5 / cases) * 10, 20.0, 10'000.0);
    return {.counts_epochs = true,
            .evaluations = 3 * epochs * (facts.rows > 0 ? 1 : cases),
            .floats = 6.0 * static_cast<double>(facts.weights)};
  }

  void start(brood::Session& session) {
    std::vector<float> first(session.evaluator.layout().size());
    brood::Random random = session.random(brood::Purpose::initialisation);
    session.evaluator.initialise(first, random);
    descent = session.evaluator.descent(first, settings);
  }
  void step(brood::Session& session) const { descent->epoch(session.iteration); }
  brood::ConstGenes model() const { return descent->weights(); }
  void archive(brood::Archive& archive) const { descent->archive(archive); }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<GradientDescent<Rule::sgd>>("sgd", "backpropagation with momentum");
  registry.add<GradientDescent<Rule::adam>>("adam", "backpropagation with Adam's adaptive steps");
}
