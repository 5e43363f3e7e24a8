#pragma once

#include <string>

#include "brood/sdk/defaults.hpp"
#include "brood/sdk/step_size.hpp"
#include "brood/trainers/genetic/stall.hpp"
#include "brood/trainers/strategies/sampling_search.hpp"

// What the evolution strategies share: step sizes, weights by rank, and restarts.

namespace brood {

inline bool is_on_rows(Regime regime) {
  return regime == Regime::exact_fit || regime == Regime::generalising;
}

/// A default step for one gene, before Defaults::scale is applied.
struct DefaultStep {
  /// For a network of n weights: min(most, length / sqrt(n)).
  struct ForNetwork {
    double most, length;
  };
  ForNetwork rows;      ///< Rows give a smooth loss,
  ForNetwork episodes;  ///< while returns have plateaus that only long steps leave.
  double vector;

  float operator()(const Facts& facts) const;
};

/// In generations; see StallWatch.
constexpr double usual_patience = 20;

/// 4 + floor(3 ln n), the usual population of CMA-ES and SNES.
std::size_t logarithmic_population(const Facts& facts);
/// Throws InputError for an odd population.
void require_pairs(const std::string& trainer, std::size_t population);

/// out[i] = mean[i] + sigma * scales[i] * noise[i]. `out` may be `mean`.
void add_scaled_noise(Genes out, ConstGenes mean, float sigma, ConstGenes scales, ConstGenes noise);
/// sums[i] += weight * values[i]^2.
void add_squares(Genes sums, float weight, ConstGenes values);

/// Whether two points differ only by rounding, or by next to nothing beside a first step of `step`.
bool have_converged(ConstGenes a, ConstGenes b, float step);

/// A search that moves a Gaussian distribution, and starts from a fresh mean when it is stuck.
class Strategy : public SamplingSearch {
 public:
  static constexpr int revision = 2;

  float sigma = 0;
  bool restarts = false;

  void adapt(const Facts& facts);
  void declare(Parameters& parameters);
  void start(Session& session);
  void archive(Archive& archive);

 protected:
  /// Allocates and resets all but the mean: at the start, and at each restart.
  virtual void begin_attempt() = 0;
  /// Called before begin_attempt() at a restart.
  virtual void end_attempt() {}
  /// Once a generation, before its samples are placed.
  virtual void draw_samples(const Session& session) = 0;
  /// Moves the distribution, given `losses` and `ranking`.
  virtual void learn(const Evaluator& evaluator) = 0;
  virtual double patience(const Facts& /*facts*/) const { return usual_patience; }

  /// Gives each sample the weight of its rank. Samples that tie share the mean of their weights.
  void weigh_samples(std::span<const float> by_rank, std::span<float> by_sample) const;
  /// The same for centred ranks: -1/2 for the best sample, and 1/2 for the worst.
  void centre_ranks(std::span<float> by_sample) const;
  /// Keeps standard deviations of sigma * scales[i] above 0, and within largest_deviations.
  void limit_scales(Genes scales) const;
  /// Generations since the last restart, before this one.
  float age() const { return static_cast<float>(age_); }

  /// For each gene of a plain vector, a third of its width: wider samples would be reflected to
  /// anywhere, and nothing would hold the step size back. Empty for a network.
  Floats largest_deviations;
  /// Whether the next generation is to restart, if `restarts` allows it.
  bool stuck = false;

 private:
  void draw(Session& session) final;
  void update(Session& session) final;

  StallWatch stall_{0};
  std::uint64_t age_ = 0;
  Matrix extremes_;  ///< Room for the best sample and the worst.
};

}  // namespace brood
