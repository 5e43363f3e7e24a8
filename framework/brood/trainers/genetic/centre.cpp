#include "brood/trainers/genetic/centre.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "brood/core/vectors.hpp"

namespace brood {

Centre::Centre(const EvolutionSettings& settings, const Facts& facts, bool is_asked_for,
               bool in_crossover)
    : momentum_(settings.momentum),
      step_(settings.chosen_step()),
      step_decay_(settings.step_decay),
      max_step_(settings.max_step),
      weight_decay_(settings.weight_decay),
      average_share_(settings.average),
      in_crossover_(in_crossover),
      weights_(facts.population),
      distances_(facts.population) {
  terms_.reserve(facts.population + 2);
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

void Centre::update(const Generation& generation, const Pool& pool) {
  if (!is_used_) return;
  ++generations_;
  const std::size_t sound = count_draws(generation);
  if (shifts_children_) combine(generation, pool, shift_);

  const float length = step();
  if (length != 1)
    for (float& weight : std::span(weights_).first(sound))
      weight = length * weight + (1 - length) / static_cast<float>(sound);
  centre_.swap(last_centre_);
  const float rest = length > 1 ? limit_outliers(generation, pool, sound) : 0;
  combine(generation, pool, centre_);
  if (rest != 0) weighted_sum(centre_, {{1, centre_}, {rest, last_centre_}});
  const bool is_limited = length > 1 && max_step_ > 0;
  const float squared_step = is_limited ? limit_step(generation, length) : 0;

  if (generations_ == 1) {
    const float scale = pool.description(0).children == nullptr ? 1 : first_scale();
    first_size_ = dot(generation.population[0], generation.population[0]) / (scale * scale);
  }
  if (weight_decay_ > 0 && generations_ > 1)
    decay_weights(is_limited && in_crossover_ ? squared_step
                                              : squared_distance(centre_, last_centre_));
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
float Centre::limit_outliers(const Generation& generation, const Pool& pool, std::size_t sound) {
  const std::span distances = std::span(distances_).first(sound);
  measure_distances(generation, pool, distances);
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

/// The squared distances from the last centre. A low-rank child's parts count as if they were at
/// right angles, which they nearly are.
void Centre::measure_distances(const Generation& generation, const Pool& pool,
                               std::span<float> distances) {
  const LowRankChildren* children = nullptr;
  std::size_t written = 0;
  for (std::size_t i = 0; i < distances.size(); ++i)
    if (const LowRankChildren* own = pool.description(i).children)
      children = own;
    else
      ++written;
  const std::size_t cost = costs::shared_read * centre_.size() * written / distances.size();
  if (written > 0)
    generation.evaluator.for_each(distances.size(), cost + 1, [&](std::size_t i) {
      if (pool.description(i).children == nullptr)
        distances[i] = std::min(1e38F, squared_distance(generation.population[i], last_centre_));
    });
  if (children == nullptr) return;

  const float to_base = in_crossover_ ? 0 : squared_distance(children->base, last_centre_);
  const float along = dot(children->direction, children->direction);
  for (std::size_t i = 0; i < distances.size(); ++i)
    if (const auto [own, child] = pool.description(i); own != nullptr) {
      const float reach = along > 0 ? children->reaches[child] : 0;
      distances[i] =
          std::min(1e38F, to_base + reach * reach * along + children->squared_noise[child]);
    }
}

/// The selected's mean lies further from the population's if the population is wider, or the
/// selection harsher. With a limit, the operators set the step's direction but hardly its length.
float Centre::limit_step(const Generation& generation, float length) {
  const Floats& from = in_crossover_ ? last_centre_ : shift_;
  const float most =
      max_step_ * length / step_ * std::sqrt(static_cast<float>(generation.layout.neurons()));
  const float squared_step = squared_distance(centre_, from);
  const float share = most / std::sqrt(squared_step);
  if (share < 1) weighted_sum(centre_, {{share, centre_}, {1 - share, from}});
  return std::min(squared_step, most * most);
}

/// Selection cannot see most of a step, and that part makes the weights grow like a random walk. A
/// weight decay of 1 takes exactly that growth back. Below half of their first length the pull
/// weakens, so that a stronger one cannot shrink them to nothing.
void Centre::decay_weights(float squared_move) {
  const float growth = squared_move / (2 * std::max(first_size_ / 4, dot(centre_, centre_)));
  // A strong decay waits until there are features that can hold out against it.
  const float strength = std::min(weight_decay_, 0.5F + static_cast<float>(generations_) / 1000);
  if (growth > 0) weighted_sum(centre_, {{1 - std::min(0.1F, strength * growth), centre_}});
}

void Centre::follow_path(const Generation& generation) {
  constexpr float memory = 0.65F;
  if (generations_ > 1) weighted_sum(path_, {{memory, path_}, {1, centre_}, {-1, last_centre_}});
  reaches_.resize(generation.children);
  Random(generation.seed, Purpose::trainer, generation.number, 1)
      .fill_uniform(reaches_, 0, 2 * momentum_);
}

/// Threads share the genes in blocks, so the order of each sum is fixed.
void Centre::combine(const Generation& generation, const Pool& pool, Genes out) {
  const LowRankChildren* children = nullptr;
  double of_base = 0;
  double of_direction = 0;
  terms_.clear();
  for (std::size_t i = 0; i < weights_.size(); ++i) {
    if (weights_[i] == 0) continue;
    const auto [own, child] = pool.description(i);
    if (own == nullptr) {
      terms_.push_back({weights_[i], generation.population[i]});
      continue;
    }
    if (std::exchange(children, own) == nullptr) by_child_.assign(own->size(), 0);
    by_child_[child] = weights_[i];
    of_base += weights_[i];
    if (!own->direction.empty()) of_direction += weights_[i] * own->reaches[child];
  }
  if (children != nullptr) terms_.push_back({static_cast<float>(of_base), children->base});
  if (of_direction != 0) terms_.push_back({static_cast<float>(of_direction), children->direction});

  const std::size_t genes = out.size();
  const std::size_t block = std::clamp<std::size_t>(genes / 1024 * 128, 128, 4096);
  const auto sum_block = [&](std::size_t index) {
    const auto part = [&](auto whole) {
      return whole.subspan(index * block, std::min(block, genes - index * block));
    };
    const Genes sum = part(out);
    std::array<Term, 16> some;
    std::size_t count = 0;
    for (const Term& term : terms_) {
      if (count == some.size()) {
        weighted_sum(sum, some);
        some[0] = {1, sum};
        count = 1;
      }
      some[count++] = {term.weight, part(term.genes)};
    }
    weighted_sum(sum, std::span(some).first(count));
  };
  generation.evaluator.for_each((genes + block - 1) / block,
                                costs::shared_read * terms_.size() * block, sum_block);
  if (children != nullptr)
    children->add_weighted_noise(by_child_, out, generation.evaluator.workers());
}

void Centre::describe(ConstGenes crossed, LowRankChildren& children) const {
  children.base.assign(crossed.begin(), crossed.end());
  if (shifts_children_) weighted_sum(children.base, {{1, children.base}, {1, shift_}});
  children.direction = path_;
  children.reaches = reaches_;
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
  archive(generations_, first_size_, has_average_, centre_, path_, average_);
}

}  // namespace brood
