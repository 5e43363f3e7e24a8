// OpenAI's evolution strategy: samples mean + sigma z and mean - sigma z, turns the losses into
// centred ranks u in [-1/2, 1/2], and gives the gradient sum(u z) / (N sigma) to Adam.
// Salimans, Ho, Chen, Sidor and Sutskever, 2017.

#include "brood/core/adam.hpp"
#include "brood/plugin.hpp"
#include "brood/trainers/strategies/sampling_search.hpp"

namespace {

using namespace brood;

struct OpenEs : SamplingSearch {
  static constexpr int revision = 2;

  float sigma = 0;
  float learning_rate = 0;
  float decay = 0.001F;
  float l2 = 0;

  /// Rows give a smooth loss, while returns have plateaus that only long steps leave.
  void adapt(const Facts& facts) {
    SamplingSearch::adapt(facts);
    const bool smooth = facts.rows > 0;
    population = smooth ? 32 : 16;
    sigma = smooth ? 0.01F : step_within(0.3F, 3, facts);
    learning_rate = smooth ? step_within(0.03F, 0.4F, facts) : step_within(0.2F, 2, facts);
  }

  void declare(Parameters& parameters) {
    SamplingSearch::declare(parameters);
    parameters.add("sigma", sigma, {1e-9, 1000, true}, "the standard deviation of the noise");
    parameters.add("learning_rate", learning_rate, {1e-9, 1000, true}, "the scale of Adam's step");
    parameters.add("decay", decay, {0, 1},
                   "sigma and the learning rate are divided by 1 + decay * generation");
    parameters.add("l2", l2, {0, 1000}, "weight decay, added to the gradient");
  }

  void prepare(const Facts&) const {
    if (population % 2 == 0) return;
    throw InputError(
        "trainer open_es: population must be even, since samples come in "
        "mirrored pairs, but it is " +
            std::to_string(population),
        "population");
  }

  TrainerProfile profile(const Facts& facts) const {
    return {.batch = batch,
            .floats = (static_cast<double>(population) / 2 + 8) *
                      static_cast<double>(round_up_to_line(facts.weights))};
  }

  void start(Session& session) {
    SamplingSearch::start(session);
    noise = {population / 2, mean.size()};
    shares.resize(noise.rows());
    gradient.resize(mean.size());
    adam = Adam(mean.size());
  }

  void draw(Session& session) override {
    cooling = 1 / (1 + decay * static_cast<float>(session.iteration - 1));
    draw_noise(session, noise);
  }

  void place(const Session&, std::size_t sample, Genes point) const override {
    const float spread = sigma * cooling;
    weighted_sum(point, {{1, mean}, {sample % 2 == 0 ? spread : -spread, noise[sample / 2]}});
  }

  void update(Session& session) override {
    // The ranks' centre cancels within each pair.
    const auto size = static_cast<float>(population);
    std::ranges::fill(shares, 0);
    for (std::size_t rank = 0; rank < population; ++rank) {
      const float share = static_cast<float>(rank) / ((size - 1) * size * (sigma * cooling));
      shares[ranking[rank] / 2] += ranking[rank] % 2 == 0 ? share : -share;
    }
    combine_rows(session.evaluator, noise, shares, gradient);
    adam.step(mean, gradient, learning_rate * cooling, l2);
  }

  void archive(Archive& archive) {
    SamplingSearch::archive(archive);
    adam.archive(archive);
  }

 private:
  float cooling = 1;
  Matrix noise;               ///< A row for each pair of samples.
  std::vector<float> shares;  ///< Of each row in the gradient.
  Floats gradient;
  Adam adam;
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<OpenEs>("open_es", "OpenAI's evolution strategy: mirrored samples, ranks and Adam");
}
