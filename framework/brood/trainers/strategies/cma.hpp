#pragma once

#include <memory>

#include "brood/trainers/strategies/sampling_search.hpp"

// The CMA evolution strategy, with the constants and negative weights of Hansen's tutorial (2016),
// for any form of the covariance.

namespace brood {

/// The constants of the updates.
struct CmaRates {
  std::vector<float> weights;  ///< By rank. The better half's are positive and sum to 1.
  float effective = 0;         ///< mu_eff, the number of equal parents that those amount to.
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
  /// Makes C the identity.
  virtual void reset() = 0;
  /// Once for each generation's noise, before place().
  virtual void shape(const Evaluator&, const Matrix& /*noise*/) {}
  /// genes = mean + sigma A noise[sample]. Runs in parallel.
  virtual void place(Genes genes, ConstGenes mean, float sigma, const Matrix& noise,
                     std::size_t sample) const = 0;
  /// mean += sigma A shift.
  virtual void move(const Evaluator& evaluator, Genes mean, float sigma, ConstGenes shift) = 0;
  virtual void learn(const Evaluator& evaluator, const Lesson& lesson) = 0;
  virtual void archive(Archive& archive) = 0;
};

struct Cma : SamplingSearch {
  static constexpr int revision = 2;

  float sigma = 0;
  bool restarts = true;

  void adapt(const Facts& facts);
  void declare(Parameters& parameters);
  void archive(Archive& archive);

 protected:
  void start(const Session& session, const CmaRates& rates, std::unique_ptr<Covariance> covariance);

 private:
  void draw(Session& session) override;
  void place(const Session& session, std::size_t sample, Genes point) const override;
  void update(Session& session) override;

  /// A loss, and how long it has stood.
  struct Standing {
    double loss = std::numeric_limits<double>::quiet_NaN();
    std::uint32_t generations = 0;

    void note(double latest, bool replaces) {
      *this = replaces ? Standing{latest} : Standing{loss, generations + 1};
    }
  };
  /// Since the last restart.
  struct Attempt {
    float sigma = 0;
    /// The share of its steady variance that the step path has gathered.
    float path_variance = 0;
    Standing level{};  ///< What each generation's best has stayed near.
    Standing best{};
  };

  void begin_attempt();
  void move_mean(const Evaluator& evaluator);
  void adapt_covariance(const Evaluator& evaluator, float path_length);
  void adapt_sigma(float path_length);
  bool stuck(const Facts& facts);

  CmaRates rates_;
  std::unique_ptr<Covariance> covariance_;
  Attempt attempt_;
  Matrix noise_;
  std::vector<float> shares_;  ///< The samples' weights, in the order of their birth.
  // In the coordinates of the noise.
  Floats shift_, step_path_, shape_path_;
};

}  // namespace brood
