#pragma once

#include <memory>

#include "brood/trainers/strategies/strategy.hpp"

// The CMA evolution strategy, with the constants and negative weights of Hansen's tutorial (2016),
// for any form of the covariance. Its population grows at each restart (Auger and Hansen, 2005).

namespace brood {

/// The constants of the updates.
struct CmaRates {
  std::vector<float> weights;  ///< By rank. The better half's are positive and sum to 1.
  float step_path = 0;         ///< c_sigma
  float damping = 0;           ///< d_sigma
  float shape_path = 0;        ///< c_c
  float rank_one = 0;          ///< c_1
  float rank_mu = 0;           ///< c_mu

  CmaRates() = default;
  /// `haste` multiplies c_1 and c_mu.
  CmaRates(std::size_t genes, std::size_t population, double haste);
};

/// A covariance C = A A^T, which turns noise z into steps A z. It learns in the coordinates of the
/// noise, where floats are enough however ill-conditioned C becomes.
class Covariance {
 public:
  /// C becomes keep C + A (path_weight path path^T + the sum of weights[i] z_i z_i^T) A^T.
  struct Lesson {
    float keep;
    float path_weight;
    Genes path;  ///< Rewritten when A changes, so that A path stays what it was.
    std::span<const float> weights;
    const Matrix& noise;
  };

  virtual ~Covariance() = default;
  /// Makes C the identity, for a search at these rates.
  virtual void reset(const CmaRates& rates) = 0;
  /// Once for each generation's noise, before place().
  virtual void shape(const Evaluator&, const Matrix& /*noise*/) {}
  /// genes = mean + sigma A noise[sample]. Runs in parallel.
  virtual void place(Genes genes, ConstGenes mean, float sigma, const Matrix& noise,
                     std::size_t sample) const = 0;
  /// mean += sigma A shift.
  virtual void move(const Evaluator& evaluator, Genes mean, float sigma, ConstGenes shift) = 0;
  virtual void learn(const Evaluator& evaluator, const Lesson& lesson) = 0;
  /// Shrinks each row of A that gives its gene a standard deviation above largest[gene].
  virtual void limit(float sigma, ConstGenes largest) = 0;
  /// Whether the samples are, in some direction, no wider than the rounding of their genes.
  virtual bool is_lost_in_rounding(float /*sigma*/, ConstGenes /*mean*/) const { return false; }
  virtual void archive(Archive& archive) = 0;
};

struct Cma : Strategy {
  float growth = 2;

  void adapt(const Facts& facts);
  void declare(Parameters& parameters);
  void archive(Archive& archive);

 protected:
  /// See CmaRates for `haste`.
  void start(Session& session, std::unique_ptr<Covariance> covariance, double haste);
  /// The most that restarts can bring the population to. It does not depend on the machine.
  std::size_t largest_population(const Facts& facts) const;

 private:
  void begin_attempt() override;
  void end_attempt() override;
  void draw_samples(const Session& session) override;
  void place(const Session& session, std::size_t sample, Genes point) const override;
  void learn(const Evaluator& evaluator) override;
  double patience(const Facts& facts) const override;

  /// Since the last restart.
  struct Attempt {
    double last_best = 0;
    std::uint64_t level_generations = 0;  ///< In a row, whose best loss was last_best.
    float sigma = 0;
    /// The share of its steady variance that the step path has gathered.
    float path_variance = 0;
  };

  /// Returns mu_eff, which is larger than the rates' own when samples tie.
  float move_mean(const Evaluator& evaluator);
  void adapt_covariance(const Evaluator& evaluator, float path_length, float effective);
  void adapt_sigma(float path_length);
  void watch_for_plateau();

  double haste_ = 1;
  std::size_t largest_population_ = 0;
  CmaRates rates_;
  std::unique_ptr<Covariance> covariance_;
  Attempt attempt_;
  Matrix noise_;
  std::vector<float> positive_weights_;  ///< By rank.
  std::vector<float> shares_;            ///< The samples' weights, in the order of their birth.
  // In the coordinates of the noise.
  Floats shift_, step_path_, shape_path_;
};

}  // namespace brood
