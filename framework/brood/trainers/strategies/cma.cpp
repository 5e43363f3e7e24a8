#include "brood/trainers/strategies/cma.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace brood {
namespace {

/// The mean length of a vector of n standard normal numbers.
float expected_length(std::size_t genes) {
  const auto n = static_cast<float>(genes);
  return std::sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n));
}

/// Fades a path and adds a shift to it, so that it stays standard normal under random selection.
void extend(Genes path, ConstGenes shift, float rate, float effective) {
  weighted_sum(path, {{1 - rate, path}, {std::sqrt(rate * (2 - rate) * effective), shift}});
}

}  // namespace

CmaRates::CmaRates(std::size_t genes, std::size_t population, double haste) {
  struct Half {
    double sum = 0, squares = 0;
    double effective() const { return sum * sum / squares; }
  } good, bad;
  for (std::size_t rank = 1; rank <= population; ++rank) {
    const double weight = weights.emplace_back(
        std::log(static_cast<double>(population + 1) / static_cast<double>(2 * rank)));
    Half& half = weight > 0 ? good : bad;
    half.sum += std::abs(weight);
    half.squares += weight * weight;
  }

  const auto n = static_cast<double>(genes);
  const double mu = good.effective();  // mu_eff, the equal parents that the weights amount to
  const double c1 = std::min(1.0, haste * 2 / ((n + 1.3) * (n + 1.3) + mu));
  const double cmu = std::min(1 - c1, haste * 2 * (mu - 1.75 + 1 / mu) / ((n + 2) * (n + 2) + mu));
  step_path = (mu + 2) / (n + mu + 5);
  damping = 1 + 2 * std::max(0.0, std::sqrt((mu - 1) / (n + 1)) - 1) + step_path;
  shape_path = (4 + mu / n) / (n + 4 + 2 * mu / n);
  rank_one = c1;
  rank_mu = cmu;

  // The last of these limits keeps the covariance positive definite.
  const double negative =
      std::min({1 + c1 / cmu, 1 + 2 * bad.effective() / (mu + 2), (1 - c1 - cmu) / (n * cmu)});
  for (float& weight : weights) weight *= weight > 0 ? 1 / good.sum : negative / bad.sum;
}

void Cma::adapt(const Facts& facts) {
  Strategy::adapt(facts);
  sigma = DefaultStep{.rows = {0.1, 1}, .episodes = {0.7, 5}, .vector = 0.4}(facts);
  population = logarithmic_population(facts);
}

void Cma::declare(Parameters& parameters) {
  Strategy::declare(parameters);
  parameters.add("growth", growth, {1, 100}, "the factor on the population at each restart");
}

std::size_t Cma::largest_population(const Facts& facts) const {
  if (!restarts || growth == 1) return population;
  constexpr std::size_t most_floats = 1 << 24;
  const std::size_t fitting = most_floats / round_up_to_line(facts.weights + 1);
  return std::clamp(fitting, population, 512 * population);
}

/// A covariance is learned with little progress to show, but noise can hide that there is none.
double Cma::patience(const Facts& facts) const {
  if (batches_change(facts)) return Strategy::patience(facts);
  const auto n = static_cast<double>(facts.weights);
  return 50 + 50 * n * std::sqrt(n) / static_cast<double>(population);
}

void Cma::start(Session& session, std::unique_ptr<Covariance> covariance, double haste) {
  covariance_ = std::move(covariance);
  haste_ = haste;
  largest_population_ = largest_population(session.evaluator.facts());
  Strategy::start(session);
}

void Cma::begin_attempt() {
  rates_ = {mean.size(), population, haste_};
  positive_weights_ = rates_.weights;
  for (float& weight : positive_weights_) weight = std::max(weight, 0.0F);
  noise_.resize(population, mean.size());
  shares_.resize(population);
  shift_.resize(mean.size());
  attempt_ = {.sigma = sigma};
  step_path_.assign(mean.size(), 0);
  shape_path_.assign(mean.size(), 0);
  covariance_->reset(rates_);
}

void Cma::end_attempt() {
  const double grown = std::ceil(growth * static_cast<double>(population));
  population = std::min(static_cast<std::size_t>(grown), largest_population_);
}

void Cma::draw_samples(const Session& session) {
  draw_noise(session, noise_);
  covariance_->shape(session.evaluator, noise_);
}

void Cma::place(const Session&, std::size_t sample, Genes point) const {
  covariance_->place(point, mean, attempt_.sigma, noise_, sample);
}

void Cma::learn(const Evaluator& evaluator) {
  const float effective = move_mean(evaluator);
  extend(step_path_, shift_, rates_.step_path, effective);
  const float path_length = std::sqrt(dot(step_path_, step_path_)) / expected_length(mean.size());
  adapt_covariance(evaluator, path_length, effective);
  adapt_sigma(path_length);
  covariance_->limit(attempt_.sigma, largest_deviations);
  watch_for_plateau();
  stuck |= covariance_->is_lost_in_rounding(attempt_.sigma, mean);
}

float Cma::move_mean(const Evaluator& evaluator) {
  weigh_samples(positive_weights_, shares_);
  combine_rows(evaluator, noise_, shares_, shift_);
  covariance_->move(evaluator, mean, attempt_.sigma, shift_);
  return 1 / dot(shares_, shares_);
}

void Cma::adapt_covariance(const Evaluator& evaluator, float path_length, float effective) {
  const auto n = static_cast<float>(mean.size());
  attempt_.path_variance +=
      rates_.step_path * (2 - rates_.step_path) * (1 - attempt_.path_variance);
  // While sigma is growing fast, the shape's path waits, or it would stretch C instead.
  const bool waits = path_length >= (1.4F + 2 / (n + 1)) * std::sqrt(attempt_.path_variance);
  extend(shape_path_, shift_, rates_.shape_path, waits ? 0 : effective);
  const float lost = waits ? rates_.shape_path * (2 - rates_.shape_path) : 0;

  weigh_samples(rates_.weights, shares_);
  evaluator.for_each(population, mean.size(), [&](std::size_t sample) {
    const ConstGenes z = noise_[sample];
    shares_[sample] *= rates_.rank_mu * (shares_[sample] < 0 ? n / dot(z, z) : 1);
  });
  const float total = std::accumulate(rates_.weights.begin(), rates_.weights.end(), 0.0F);
  covariance_->learn(evaluator, {.keep = 1 - rates_.rank_one * (1 - lost) - rates_.rank_mu * total,
                                 .path_weight = rates_.rank_one,
                                 .path = shape_path_,
                                 .weights = shares_,
                                 .noise = noise_});
}

void Cma::adapt_sigma(float path_length) {
  double change = std::min(1.0F, rates_.step_path / rates_.damping * (path_length - 1));
  const bool on_plateau = !better(losses[ranking[0]], losses[ranking[population * 7 / 10]]);
  if (on_plateau) change += 0.2;
  const double first = sigma;
  attempt_.sigma = std::clamp(attempt_.sigma * std::exp(change), 1e-12 * first,
                              std::min(1e6 * first, step_sizes.max));
  stuck |= attempt_.sigma > 1e5 * first;
}

void Cma::watch_for_plateau() {
  const double best = losses[ranking[0]];
  const bool is_level = !better(best, attempt_.last_best) && !better(attempt_.last_best, best);
  attempt_.level_generations = is_level && age() > 0 ? attempt_.level_generations + 1 : 0;
  attempt_.last_best = best;
  stuck |= attempt_.level_generations > 10 + 30 * mean.size() / population;
}

void Cma::archive(Archive& archive) {
  Strategy::archive(archive);
  archive(population);
  if (archive.restoring()) begin_attempt();
  archive(attempt_, step_path_, shape_path_);
  covariance_->archive(archive);
}

}  // namespace brood
