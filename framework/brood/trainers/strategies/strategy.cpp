#include "brood/trainers/strategies/strategy.hpp"

#include <algorithm>
#include <cmath>

#include "brood/core/error.hpp"

namespace brood {
namespace {

double genes_of(const Facts& facts) {
  return static_cast<double>(std::max<std::size_t>(facts.weights, 1));
}

/// Calls visit(begin, end) for each run of ranks whose losses are equal.
template <class Visit>
void for_each_tie(std::span<const double> losses, std::span<const Index> ranking,
                  const Visit& visit) {
  for (std::size_t begin = 0, end = 1; begin < ranking.size(); begin = end++) {
    while (end < ranking.size() && !better(losses[ranking[begin]], losses[ranking[end]])) ++end;
    visit(begin, end);
  }
}

}  // namespace

float DefaultStep::operator()(const Facts& facts) const {
  const Defaults defaults = defaults_for(facts);
  const auto [most, length] = is_on_rows(defaults.regime) ? rows : episodes;
  const double step =
      facts.is_vector() ? vector : std::min(most, length / std::sqrt(genes_of(facts)));
  return two_digits(std::clamp(step * defaults.scale, 10 * step_sizes.min, step_sizes.max / 10));
}

std::size_t logarithmic_population(const Facts& facts) {
  return 4 + static_cast<std::size_t>(3 * std::log(genes_of(facts)));
}

void require_pairs(const std::string& trainer, std::size_t population) {
  if (population % 2 == 0) return;
  throw InputError("trainer " + trainer +
                       ": population must be even, since samples come in mirrored pairs, but it "
                       "is " +
                       std::to_string(population),
                   "population");
}

void add_scaled_noise(Genes out, ConstGenes mean, float sigma, ConstGenes scales,
                      ConstGenes noise) {
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = mean[i] + sigma * scales[i] * noise[i];
}

void add_squares(Genes sums, float weight, ConstGenes values) {
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += weight * values[i] * values[i];
}

bool have_converged(ConstGenes a, ConstGenes b, float step) {
  return std::ranges::equal(a, b, [step](float x, float y) {
    return std::abs(x - y) <= 0x1p-22F * std::abs(x) + 1e-8F * step;
  });
}

void Strategy::adapt(const Facts& facts) {
  SamplingSearch::adapt(facts);
  restarts = defaults_for(facts).restarts;
}

void Strategy::declare(Parameters& parameters) {
  SamplingSearch::declare(parameters);
  parameters.add("sigma", sigma, step_sizes, "the first standard deviation of the samples");
  parameters.add("restarts", restarts, "start afresh when the search is stuck");
}

void Strategy::start(Session& session) {
  SamplingSearch::start(session);
  const Facts& facts = session.evaluator.facts();
  const Bounds& bounds = facts.bounds;
  largest_deviations.resize(bounds.size());
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    const double share = bounds.share(i);
    const double width =
        share > 0 ? (double{bounds.upper()[i]} - bounds.lower()[i]) / share : bounds.width();
    largest_deviations[i] = static_cast<float>(std::clamp<double>(width / 3, sigma, 2e30));
  }
  stall_ = StallWatch(patience(facts));
  if (restarts) extremes_.resize(2, mean.size());
  begin_attempt();
}

void Strategy::draw(Session& session) {
  if (restarts && stuck) {
    stuck = false;
    stall_.restart();
    age_ = 0;
    end_attempt();
    initialise(session, mean);
    begin_attempt();
  }
  draw_samples(session);
}

void Strategy::update(Session& session) {
  if (restarts) {
    stall_.note(losses[ranking.front()], 1);
    stuck = stall_.stalled();
    if (age_ % 8 == 7) {  // now and then, since it costs as much as two samples
      place(session, ranking.front(), extremes_[0]);
      place(session, ranking.back(), extremes_[1]);
      stuck |= have_converged(extremes_[0], extremes_[1], sigma);
    }
  }
  learn(session.evaluator);
  ++age_;
}

void Strategy::weigh_samples(std::span<const float> by_rank, std::span<float> by_sample) const {
  for_each_tie(losses, ranking, [&](std::size_t begin, std::size_t end) {
    double total = 0;
    for (std::size_t rank = begin; rank < end; ++rank) total += by_rank[rank];
    const auto weight = static_cast<float>(total / static_cast<double>(end - begin));
    for (std::size_t rank = begin; rank < end; ++rank) by_sample[ranking[rank]] = weight;
  });
}

void Strategy::centre_ranks(std::span<float> by_sample) const {
  const auto last = static_cast<float>(ranking.size() - 1);
  for_each_tie(losses, ranking, [&](std::size_t begin, std::size_t end) {
    const float centred = (static_cast<float>(begin + end - 1) - last) / (2 * last);
    for (std::size_t rank = begin; rank < end; ++rank) by_sample[ranking[rank]] = centred;
  });
}

void Strategy::limit_scales(Genes scales) const {
  for (float& scale : scales) scale = std::min(std::max(scale, 1e-12F), 1e6F);
  const float unit = 1 / sigma;
  for (std::size_t i = 0; i < largest_deviations.size(); ++i)
    scales[i] = std::min(scales[i], largest_deviations[i] * unit);
}

void Strategy::archive(Archive& archive) {
  SamplingSearch::archive(archive);
  archive(stuck, stall_, age_);
}

}  // namespace brood
