#include "brood/trainers/strategies/mirrored_strategy.hpp"

#include "brood/core/error.hpp"

namespace brood {

void MirroredStrategy::adapt(const Facts& facts) {
  Strategy::adapt(facts);
  const Defaults defaults = defaults_for(facts);
  population = is_on_rows(defaults.regime) ? 32 : 16;
  if (defaults.regime == Regime::generalising) population = defaults.population;
  if (std::string_view(defaults.mutation) == "low_rank") rank = 1;
  // Only the decay lets the mean come close to an optimum.
  if (facts.is_vector()) decay = 0.2F;
}

void MirroredStrategy::declare(Parameters& parameters) {
  Strategy::declare(parameters);
  parameters
      .add("rank", rank, {1, 64, true},
           "the rank of each layer's noise; a low one is quick to score on rows")
      .zero_word = "full";
  parameters.moved("mutation", "for noise of low rank, give it rank=1");
}

void MirroredStrategy::prepare(const Facts& facts, const std::string& name) {
  require_pairs(name, population);
  if (rank > 0 && facts.is_vector())
    throw Unsuited("trainer " + name + ": a plain vector has no layers for noise of low rank",
                   "rank");
  family_ = std::max<std::size_t>(2, defaults_for(facts).family(population));
}

TrainerProfile MirroredStrategy::profile(const Facts& facts) const {
  const auto genome = static_cast<double>(round_up_to_line(facts.weights));
  // Factors are about as many as the inputs, and a few times the root of the weights.
  const double factors = static_cast<double>(rank * facts.inputs) + 4 * rank * std::sqrt(genome);
  const double sample = rank > 0 ? factors : genome / 2;
  return {.batch = batch, .floats = static_cast<double>(population) * sample + 12 * genome};
}

void MirroredStrategy::begin_attempt() {
  if (rank == 0) noise.resize(population / 2, mean.size());
  ranks.resize(population);
  weights_.resize(rank > 0 ? population : population / 2);
  slope.resize(mean.size());
}

void MirroredStrategy::draw_samples(const Session& session) {
  if (rank == 0) return draw_noise(session, noise);
  const Layout& layout = session.evaluator.layout();
  samples_.resize(layout, population, family_, rank);
  samples_.base = mean;
  const float size = spread() / std::sqrt(static_cast<float>(rank));
  session.evaluator.for_each(samples_.families(), samples_.family_cost(), [&](std::size_t index) {
    const Family own = samples_.family(index);
    Random random = session.random(Purpose::mutation, index);
    for (std::size_t k = 0; k < rank; ++k)
      for (std::size_t l = 0; l < layout.layers.size(); ++l)
        random.fill_signs(own.inputs(l, k), size);
    for (std::size_t member = 0; member < own.size(); member += 2) {
      random.fill_signs(own.all_neurons(member, 1));
      weighted_sum(own.all_neurons(member + 1, 1), {{-1, own.all_neurons(member, 1)}});
    }
  });
}

void MirroredStrategy::place(const Session&, std::size_t sample, Genes point) const {
  if (rank > 0) return samples_.write(sample, point);
  weighted_sum(point, {{1, mean}, {side_of(sample) * spread(), noise[sample / 2]}});
}

void MirroredStrategy::estimate_slope(const Evaluator& evaluator, float factor) {
  centre_ranks(ranks);
  const float share = factor / static_cast<float>(population);
  if (rank > 0) {
    for (std::size_t i = 0; i < population; ++i) weights_[i] = share / spread() * ranks[i];
    std::ranges::fill(slope, 0.0F);
    return samples_.add_weighted_noise(weights_, slope, evaluator.workers());
  }
  for (std::size_t pair = 0; pair < noise.rows(); ++pair)
    weights_[pair] = share * (ranks[2 * pair] - ranks[2 * pair + 1]);
  combine_rows(evaluator, noise, weights_, slope);
}

}  // namespace brood
