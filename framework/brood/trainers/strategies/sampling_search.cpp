#include "brood/trainers/strategies/sampling_search.hpp"

#include <algorithm>
#include <cmath>

#include "brood/sdk/defaults.hpp"

namespace brood {

void draw_noise(const Session& session, Matrix& noise) {
  session.evaluator.for_each(
      noise.rows(), costs::normal_draw * noise.columns(),
      [&](std::size_t row) { session.random(Purpose::mutation, row).fill_normal(noise[row]); });
}

void combine_rows(const Evaluator& evaluator, const Matrix& rows, std::span<const float> weights,
                  Genes out) {
  for_each_slice(evaluator, out.size(), 1024, rows.rows(), [&](Slice slice) {
    const std::span<Term> terms = scratch<Matrix, Term>(rows.rows());
    std::size_t count = 0;
    for (std::size_t row = 0; row < rows.rows(); ++row)
      if (weights[row] != 0 || row == 0) terms[count++] = {weights[row], slice.of(rows[row])};
    weighted_sum(slice.of(out), terms.first(count));
  });
}

void declare_batch(Parameters& parameters, std::size_t& batch) {
  parameters
      .add("batch", batch, {1, 1e9, true},
           "rows or episodes in a fitness call, drawn afresh for each generation")
      .zero_word = "all";
}

void SamplingSearch::adapt(const Facts& facts) { batch = defaults_for(facts).batch; }

void SamplingSearch::declare(Parameters& parameters) {
  parameters.add("population", population, {2, 1e7, true}, "samples in a generation");
  declare_batch(parameters, batch);
}

void SamplingSearch::start(const Session& session) {
  const Facts& facts = session.evaluator.facts();
  bounds_ = &facts.bounds;
  mean.resize(facts.weights);
  initialise(session, mean);
  champion_ = mean;
  to_genes(champion_);
  // The mean of good samples is usually better than any of them. But an episode that never varies
  // proves a sample good, and says nothing of its neighbours.
  hands_in_champion |= defaults_for(facts).regime == Regime::function;
}

void SamplingSearch::initialise(const Session& session, Genes point, std::size_t index) const {
  Random random = session.random(Purpose::initialisation, index);
  session.evaluator.initialise(point, random);
  const ConstGenes shares = bounds_->shares();
  for (std::size_t i = 0; i < shares.size(); ++i)
    point[i] = shares[i] > 0 ? point[i] / shares[i] : 0;
}

void SamplingSearch::to_genes(Genes point) const {
  const ConstGenes shares = bounds_->shares();
  for (std::size_t i = 0; i < shares.size(); ++i) point[i] *= shares[i];
  bounds_->reflect(point);
}

Candidates SamplingSearch::ask(Session& session) {
  const Batch fresh{batch, session.iteration};
  if (phase_ == Phase::between_generations) {
    draw(session);
    const bool stale = batches_change(session.evaluator.facts()) && !std::isnan(champion_loss_);
    phase_ = stale ? Phase::champion : Phase::samples;
  }
  if (phase_ == Phase::champion) return {.count = 1, .batch = fresh};
  return {.count = population, .batch = fresh, .low_rank = low_rank_samples()};
}

void SamplingSearch::write(const Session& session, std::size_t sample, Genes genes) const {
  if (phase_ == Phase::champion) {
    std::ranges::copy(champion_, genes.begin());
  } else {
    place(session, sample, genes);
    to_genes(genes);
  }
}

void SamplingSearch::tell(Session& session, const Scores& scores) {
  losses = scores.losses();
  if (phase_ == Phase::champion) {
    champion_loss_ = losses[0];
    phase_ = Phase::samples;
    return;
  }
  ranking.resize(losses.size());
  rank_losses(losses, ranking);
  if (hands_in_champion && better(losses[ranking[0]], champion_loss_)) {
    write(session, ranking[0], champion_);
    champion_loss_ = losses[ranking[0]];
  }
  phase_ = Phase::between_generations;
  if (scores.scored() == scores.size()) update(session);
}

ConstGenes SamplingSearch::model() {
  if (hands_in_champion) return champion_;
  if (bounds_->empty()) return mean;
  model_ = mean;
  to_genes(model_);
  return model_;
}

}  // namespace brood
