#include "brood/trainers/genetic/centre.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "brood/core/vectors.hpp"

namespace brood {

Centre::Centre(const EvolutionSettings& settings, const Facts& facts, bool is_asked_for,
               bool in_crossover)
    : momentum_(settings.momentum),
      step_(settings.step_length),
      step_decay_(settings.step_decay),
      weight_decay_(settings.weight_decay),
      average_share_(settings.average),
      in_crossover_(in_crossover),
      weights_(facts.population),
      distances_(facts.population) {
  const bool moves = step_ != 1 || step_decay_ > 0 || weight_decay_ > 0;
  is_used_ = is_asked_for || moves || momentum_ > 0 || average_share_ > 0;
  shifts_children_ = moves && !in_crossover;
  if (is_used_) centre_ = last_centre_ = Floats(facts.weights);
  if (shifts_children_) shift_.resize(facts.weights);
  if (momentum_ > 0) path_.resize(facts.weights);
  if (average_share_ > 0) average_.resize(facts.weights);
}

void Centre::reset() {
  generations_ = 0;
  has_average_ = false;
  std::ranges::fill(path_, 0.0F);
  std::ranges::fill(average_, 0.0F);
}

/// The first population is a set of unrelated draws, between which no direction means anything.
float Centre::step() const {
  return generations_ == 1 ? 1
                           : step_ / std::sqrt(1 + step_decay_ * static_cast<float>(generations_));
}

void Centre::update(const Generation& generation) {
  if (!is_used_) return;
  ++generations_;
  const std::size_t sound = count_draws(generation);
  if (shifts_children_) combine(generation, shift_);

  const float length = step();
  if (length != 1)
    for (float& weight : std::span(weights_).first(sound))
      weight = length * weight + (1 - length) / static_cast<float>(sound);
  centre_.swap(last_centre_);
  const float rest = length > 1 ? limit_outliers(generation, sound) : 0;
  combine(generation, centre_);
  if (rest != 0) weighted_sum(centre_, {{1, centre_}, {rest, last_centre_}});

  if (weight_decay_ > 0 && generations_ > 1) decay_weights();
  if (shifts_children_) weighted_sum(shift_, {{1, centre_}, {-1, shift_}});
  if (momentum_ > 0) follow_path(generation);
  if (average_share_ == 0) return;
  const float newest = std::min(1.0F, 1 / (average_share_ * static_cast<float>(generations_)));
  weighted_sum(average_, {{1 - newest, average_}, {newest, centre_}});
  // The mean of networks that are still unrelated is worse than any of them.
  has_average_ = in_crossover_ ||
                 squared_distance(generation.population[0], centre_) < dot(centre_, centre_) / 2;
}

std::size_t Centre::count_draws(const Generation& generation) {
  // A broken individual may have genes that are not finite, so the best stands in for it.
  std::size_t sound = weights_.size();
  while (sound > 1 && std::isnan(generation.population.loss(sound - 1))) --sound;
  std::ranges::fill(weights_, 0.0F);
  for (const Index parent : generation.selected) ++weights_[parent < sound ? parent : 0];
  const float share = 1 / static_cast<float>(generation.selected.size());
  for (float& weight : weights_) weight *= share;
  return sound;
}

/// A step above 1 leads away from the worst individuals, and a wild mutation is always among those.
/// So each counts as if it lay little further out than the median one, as in active CMA-ES.
float Centre::limit_outliers(const Generation& generation, std::size_t sound) {
  const std::span distances = std::span(distances_).first(sound);
  generation.evaluator.for_each(sound, costs::shared_read * centre_.size(), [&](std::size_t i) {
    distances[i] = std::min(1e38F, squared_distance(generation.population[i], last_centre_));
  });
  const float limit = 1.5F * nth_value(distances, sound / 2);
  float taken = 0;
  for (std::size_t i = 0; i < sound; ++i) {
    if (weights_[i] >= 0 || distances[i] <= limit) continue;
    const float kept = weights_[i] * std::sqrt(limit / distances[i]);
    taken += weights_[i] - kept;
    weights_[i] = kept;
  }
  return taken;
}

/// Selection cannot see most of a step, and that part makes the weights grow like a random walk. A
/// weight decay of 1 takes exactly that growth back.
void Centre::decay_weights() {
  const float growth = squared_distance(centre_, last_centre_) / (2 * dot(centre_, centre_));
  if (growth > 0) weighted_sum(centre_, {{1 - std::min(0.1F, weight_decay_ * growth), centre_}});
}

void Centre::follow_path(const Generation& generation) {
  constexpr float memory = 0.65F;
  if (generations_ > 1) weighted_sum(path_, {{memory, path_}, {1, centre_}, {-1, last_centre_}});
  reaches_.resize(generation.children);
  Random(generation.seed, Purpose::trainer, generation.number, 1)
      .fill_uniform(reaches_, 0, 2 * momentum_);
}

/// Threads share the genes in blocks, so the order of each sum is fixed.
void Centre::combine(const Generation& generation, Genes out) const {
  const std::size_t genes = out.size();
  const std::size_t block = std::clamp<std::size_t>(genes / 1024 * 128, 128, 4096);
  const std::size_t used = weights_.size() - std::ranges::count(weights_, 0.0F);
  generation.evaluator.for_each(
      (genes + block - 1) / block, costs::shared_read * used * block, [&](std::size_t index) {
        const auto part = [&](auto whole) {
          return whole.subspan(index * block, std::min(block, genes - index * block));
        };
        const Genes sum = part(out);
        std::array<Term, 16> terms;
        std::size_t count = 0;
        for (std::size_t i = 0; i < weights_.size(); ++i) {
          if (weights_[i] == 0) continue;
          if (count == terms.size()) {
            weighted_sum(sum, terms);
            terms[0] = {1, sum};
            count = 1;
          }
          terms[count++] = {weights_[i], part(generation.population[i])};
        }
        weighted_sum(sum, std::span(terms).first(count));
      });
}

void Centre::move(std::size_t child, Genes genes) const {
  if (shifts_children_ && momentum_ > 0)
    weighted_sum(genes, {{1, genes}, {1, shift_}, {reaches_[child], path_}});
  else if (shifts_children_)
    weighted_sum(genes, {{1, genes}, {1, shift_}});
  else if (momentum_ > 0)
    weighted_sum(genes, {{1, genes}, {reaches_[child], path_}});
}

void Centre::write(std::size_t child, Genes genes) const {
  if (momentum_ > 0)
    weighted_sum(genes, {{1, centre_}, {reaches_[child], path_}});
  else
    weighted_sum(genes, {{1, centre_}});
}

void Centre::archive(Archive& archive) {
  archive(generations_, has_average_, centre_, path_, average_);
}

}  // namespace brood
