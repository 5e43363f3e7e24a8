#include "brood/sdk/sampling.hpp"

#include <bit>
#include <cmath>
#include <numeric>

namespace brood {
namespace {

struct Wheel;

/// Where each place's share of [0, 1] ends. From the last place with any weight on, exactly 1.
std::span<const double> wheel_edges(std::span<const float> weights) {
  const auto edges = scratch<Wheel, double>(weights.size());
  double total = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) edges[i] = total += weights[i];
  if (total == 0) std::iota(edges.begin(), edges.end(), 1.0);
  total = edges.back();
  for (double& edge : edges) edge /= total;
  return edges;
}

/// The place that `pointer`, which is below 1, points at; the search starts from `place`.
Index place_at(std::span<const double> edges, double pointer, Index place) {
  while (edges[place] <= pointer) ++place;
  return place;
}

}  // namespace

void draw_distinct(std::span<Index> places, std::size_t count, Random& random) {
  for (std::size_t drawn = 0; drawn < places.size(); ++drawn) {
    Index place = random.below(count - drawn);  // counted among the places that are still free
    std::size_t at = 0;
    for (; at < drawn && places[at] <= place; ++at) ++place;
    for (; at <= drawn; ++at) std::swap(places[at], place);
  }
}

void proportional_weights(std::span<const float> losses, std::span<float> weights) {
  const float best = losses.front();
  const bool all_negative =
      std::ranges::none_of(losses, [](float loss) { return loss >= 0 && std::isfinite(loss); });
  std::ranges::transform(losses, weights.begin(), [&](float loss) {
    if (!std::isfinite(best)) return loss == best ? 1.0F : 0.0F;
    if (!std::isfinite(loss)) return 0.0F;
    if (best > 0) return best / loss;
    if (all_negative) return -loss;
    return loss < 0 ? 1 - loss : 1 / (1 + loss);
  });
}

void sigma_scaled_weights(std::span<const double> losses, std::span<float> weights) {
  const auto sound = comparable_losses(losses);
  const auto count = static_cast<double>(sound.size());
  // Measured from the best in units of the range, so that no square overflows.
  const double range = sound.back() - sound.front();
  const auto place = [&](double loss) { return (loss - sound.front()) / range; };
  std::ranges::fill(weights, 0.0F);
  std::fill_n(weights.begin(), sound.size(), 1.0F);
  if (!std::isnormal(range)) return;
  double mean = 0;
  double variance = 0;
  for (const double loss : sound) mean += place(loss) / count;
  for (const double loss : sound) variance += (place(loss) - mean) * (place(loss) - mean) / count;
  const double slope = 1 / std::sqrt(variance);
  for (std::size_t i = 0; i < sound.size(); ++i)
    weights[i] = static_cast<float>(std::max(0.0, 1 + slope * (mean - place(sound[i]))));
}

void FitnessScaling::declare(Parameters& parameters) {
  parameters.add_choice("scaling", scaling, {"sigma", "none"},
                        "sigma: fitness is 1 + (mean - loss) / deviation; none: it is 1 / loss");
}

std::span<const float> FitnessScaling::weights(const Population& population,
                                               std::size_t count) const {
  const auto fitness = scratch<FitnessScaling>(count);
  if (scaling == "sigma")
    sigma_scaled_weights(population.exact_losses().first(count), fitness);
  else
    proportional_weights(population.losses().first(count), fitness);
  return fitness;
}

void spin_wheel(std::span<const float> weights, std::span<Index> slots, Random& random) {
  const auto edges = wheel_edges(weights);
  // A guide table (Chen and Asau, 1974) starts each search a step or two from its end.
  const auto guide = scratch<Wheel, Index>(std::bit_ceil(weights.size()));
  const auto cells = static_cast<double>(guide.size());
  Index place = 0;
  for (std::size_t cell = 0; cell < guide.size(); ++cell)
    guide[cell] = place = place_at(edges, static_cast<double>(cell) / cells, place);

  for_each_chunk(slots.size(), [&](std::size_t begin, std::span<float> pointers) {
    random.fill_uniform(pointers, 0, 1);
    for (std::size_t i = 0; i < pointers.size(); ++i)
      slots[begin + i] =
          place_at(edges, pointers[i], guide[static_cast<Index>(pointers[i] * cells)]);
  });
}

void space_evenly(std::span<const float> weights, std::span<Index> slots, Random& random) {
  const auto edges = wheel_edges(weights);
  const double offset = random.uniform();
  const double gap = 1 / static_cast<double>(slots.size());
  Index place = 0;
  for (std::size_t i = 0; i < slots.size(); ++i)
    slots[i] = place = place_at(edges, (static_cast<double>(i) + offset) * gap, place);
  // Random::shuffle, with its numbers drawn in bulk.
  const auto bits = scratch<Random, std::uint32_t>(slots.size());
  random.fill_bits(bits);
  for (std::size_t left = slots.size(); left > 1; --left)
    std::swap(slots[left - 1], slots[Random::below(left, bits[slots.size() - left])]);
}

}  // namespace brood
