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
  const double mu = good.effective();
  const double c1 = std::min(1.0, haste * 2 / ((n + 1.3) * (n + 1.3) + mu));
  const double cmu = std::min(1 - c1, haste * 2 * (mu - 1.75 + 1 / mu) / ((n + 2) * (n + 2) + mu));
  effective = mu;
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
  SamplingSearch::adapt(facts);
  sigma = facts.rows > 0 ? step_within(0.1F, 1, facts) : step_within(0.7F, 5, facts);
  population = 4 + static_cast<std::size_t>(3 * std::log(std::max<std::size_t>(facts.weights, 1)));
}

void Cma::declare(Parameters& parameters) {
  SamplingSearch::declare(parameters);
  parameters.add("sigma", sigma, {1e-9, 1000, true}, "the first standard deviation of the samples");
  parameters.add("restarts", restarts, "start from a fresh network when the search is stuck");
}

void Cma::start(const Session& session, const CmaRates& rates,
                std::unique_ptr<Covariance> covariance) {
  SamplingSearch::start(session);
  rates_ = rates;
  covariance_ = std::move(covariance);
  noise_ = {population, mean.size()};
  shares_.resize(population);
  shift_.resize(mean.size());
  begin_attempt();
}

void Cma::begin_attempt() {
  attempt_ = {.sigma = sigma};
  step_path_.assign(mean.size(), 0);
  shape_path_.assign(mean.size(), 0);
  covariance_->reset();
}

void Cma::draw(Session& session) {
  draw_noise(session, noise_);
  covariance_->shape(session.evaluator, noise_);
}

void Cma::place(const Session&, std::size_t sample, Genes point) const {
  covariance_->place(point, mean, attempt_.sigma, noise_, sample);
}

void Cma::update(Session& session) {
  const Evaluator& evaluator = session.evaluator;
  move_mean(evaluator);
  extend(step_path_, shift_, rates_.step_path, rates_.effective);
  const float path_length = std::sqrt(dot(step_path_, step_path_)) / expected_length(mean.size());
  adapt_covariance(evaluator, path_length);
  adapt_sigma(path_length);

  if (restarts && stuck(evaluator.facts())) {
    initialise(session, mean);
    begin_attempt();
  }
}

void Cma::move_mean(const Evaluator& evaluator) {
  for (std::size_t rank = 0; rank < population; ++rank)
    shares_[ranking[rank]] = std::max(rates_.weights[rank], 0.0F);
  combine_rows(evaluator, noise_, shares_, shift_);
  covariance_->move(evaluator, mean, attempt_.sigma, shift_);
}

void Cma::adapt_covariance(const Evaluator& evaluator, float path_length) {
  const auto n = static_cast<float>(mean.size());
  attempt_.path_variance +=
      rates_.step_path * (2 - rates_.step_path) * (1 - attempt_.path_variance);
  // While sigma is growing fast, the shape's path waits, or it would stretch C instead.
  const bool waits = path_length >= (1.4F + 2 / (n + 1)) * std::sqrt(attempt_.path_variance);
  extend(shape_path_, shift_, rates_.shape_path, waits ? 0 : rates_.effective);
  const float lost = waits ? rates_.shape_path * (2 - rates_.shape_path) : 0;

  evaluator.for_each(population, mean.size(), [&](std::size_t rank) {
    const float weight = rates_.weights[rank];
    const ConstGenes z = noise_[ranking[rank]];
    shares_[ranking[rank]] = rates_.rank_mu * weight * (weight < 0 ? n / dot(z, z) : 1);
  });
  const float total = std::accumulate(rates_.weights.begin(), rates_.weights.end(), 0.0F);
  covariance_->learn(evaluator, {.keep = 1 - rates_.rank_one * (1 - lost) - rates_.rank_mu * total,
                                 .path_weight = rates_.rank_one,
                                 .path = shape_path_,
                                 .weights = shares_,
                                 .noise = noise_});
}

void Cma::adapt_sigma(float path_length) {
  double growth = std::min(1.0F, rates_.step_path / rates_.damping * (path_length - 1));
  const bool on_plateau = losses[ranking[0]] == losses[ranking[population * 7 / 10]];
  if (on_plateau) growth += 0.2;
  attempt_.sigma = std::clamp(attempt_.sigma * std::exp(growth), 1e-12 * sigma, 1e6 * sigma);
}

bool Cma::stuck(const Facts& facts) {
  if (attempt_.sigma > 1e5F * sigma || attempt_.sigma < 1e-11F * sigma) return true;
  if (batches_change(facts)) return false;  // losses of different generations do not compare
  const double loss = losses[ranking[0]];
  attempt_.level.note(loss, !(std::abs(loss - attempt_.level.loss) <= 1e-4F * std::abs(loss)));
  attempt_.best.note(loss, better(loss, attempt_.best.loss));
  // A loss that wanders gets far longer, since a covariance is learned with no new best to show.
  const auto n = static_cast<float>(mean.size());
  const float per_sample = n / static_cast<float>(population);
  return attempt_.level.generations > 10 + 30 * per_sample ||
         attempt_.best.generations > 100 + 100 * std::sqrt(n) * per_sample;
}

void Cma::archive(Archive& archive) {
  SamplingSearch::archive(archive);
  archive(attempt_, step_path_, shape_path_);
  covariance_->archive(archive);
}

}  // namespace brood
