// The separable natural evolution strategy (Wierstra et al., 2014). It samples mean + s z with a
// deviation s for each gene. The sample of rank k among N has the utility u = w / sum(w) - 1 / N,
// where w = max(0, ln(N / 2 + 1) - ln k), and
//
//   mean += learning_rate s sum(u z)
//   s *= exp(sigma_rate / 2 sum(u (z^2 - 1)))

#include "brood/plugin.hpp"
#include "brood/trainers/strategies/strategy.hpp"

namespace {

using namespace brood;

struct Snes : Strategy {
  static constexpr bool yields_name = true;

  float learning_rate = 1;
  float sigma_rate = 0;

  void adapt(const Facts& facts) {
    Strategy::adapt(facts);
    population = logarithmic_population(facts);
    sigma = DefaultStep{.rows = {0.1, 1}, .episodes = {0.7, 5}, .vector = 0.4}(facts);
    const double genes = std::max<std::size_t>(facts.weights, 1);
    sigma_rate = two_digits((3 + std::log(genes)) / (5 * std::sqrt(genes)));
  }

  void declare(Parameters& parameters) {
    Strategy::declare(parameters);
    parameters.add("learning_rate", learning_rate, {0.001, 10, true}, "that of the mean");
    parameters.add("sigma_rate", sigma_rate, {0, 10},
                   "the learning rate of the standard deviations");
  }

  TrainerProfile profile(const Facts& facts) const {
    return {.batch = batch,
            .floats = static_cast<double>(population + 10) *
                      static_cast<double>(round_up_to_line(facts.weights))};
  }

  void begin_attempt() override {
    noise.resize(population, mean.size());
    scales.assign(mean.size(), 1);
    shift.resize(mean.size());
    utilities.resize(population);
    by_rank.resize(population);
    const auto size = static_cast<double>(population);
    const auto weight = [size](double rank) {
      return std::max(0.0, std::log((size / 2 + 1) / (rank + 1)));
    };
    double total = 0;
    for (std::size_t rank = 0; rank < population; ++rank) total += weight(rank);
    for (std::size_t rank = 0; rank < population; ++rank)
      by_rank[rank] = static_cast<float>(weight(rank) / total - 1 / size);
  }

  void draw_samples(const Session& session) override { draw_noise(session, noise); }

  void place(const Session&, std::size_t sample, Genes point) const override {
    add_scaled_noise(point, mean, sigma, scales, noise[sample]);
  }

  void learn(const Evaluator& evaluator) override {
    weigh_samples(by_rank, utilities);
    combine_rows(evaluator, noise, utilities, shift);
    add_scaled_noise(mean, mean, learning_rate * sigma, scales, shift);

    // The utilities sum to 0, so the 1 in z^2 - 1 cancels.
    for_each_slice(evaluator, scales.size(), 1024, 2 * population, [&](Slice slice) {
      const Genes factors = slice.of(Genes(shift));
      std::ranges::fill(factors, 0);
      for (std::size_t sample = 0; sample < population; ++sample)
        add_squares(factors, sigma_rate / 2 * utilities[sample], slice.of(noise[sample]));
      exponentiate(factors);
      for (std::size_t i = 0; i < slice.size; ++i) scales[slice.begin + i] *= factors[i];
    });
    limit_scales(scales);
  }

  void archive(Archive& archive) {
    Strategy::archive(archive);
    archive(scales);
  }

 private:
  Matrix noise;
  Floats scales;  ///< Each gene's standard deviation, over sigma.
  Floats shift;
  std::vector<float> by_rank, utilities;
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Snes>("snes", "the natural evolution strategy with a deviation for each weight");
}
