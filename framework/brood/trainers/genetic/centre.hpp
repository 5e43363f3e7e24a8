#pragma once

#include <vector>

#include "brood/core/vectors.hpp"
#include "brood/trainers/genetic/pool.hpp"
#include "brood/trainers/genetic/settings.hpp"

namespace brood {

/// The GA's settings that act on the whole population, whatever its operators. With m the mean of
/// the selected parents and p that of the population, each generation has
///
///     centre  = (1 - shrinkage) (p + step (m - p))
///     path    = 0.65 path + (centre - the last centre)
///     child  += (centre - m) + U[0, 2 momentum) path       between crossover and mutation
///
/// Only the selection decides m. With a step of 1, no weight decay and no momentum, a child is just
/// what the operators made.
class Centre {
 public:
  /// `in_crossover`: the crossover starts from point(), so its children need no shift to it.
  Centre(const EvolutionSettings& settings, const Facts& facts, bool is_asked_for,
         bool in_crossover);

  /// For a new population.
  void reset();
  /// Once the parents are selected. Members that are low-rank children must be of one generation.
  void update(const Generation& generation, const Pool& pool);
  /// Sets all but the noise of children that the crossover makes equal to `crossed`, as move()
  /// would.
  void describe(ConstGenes crossed, LowRankChildren& children) const;
  // These run in parallel.
  /// Moves what a crossover has written.
  void move(std::size_t child, Genes genes) const;
  /// The same as move() of a copy of point(), in one pass.
  void write(std::size_t child, Genes genes) const;

  /// A factor on the one network that a new population lies around. A weight decay above 1 is to
  /// keep the weights small, and a model that is chosen early should not hold large random ones.
  float first_scale() const { return weight_decay_ > 1 ? 1 / weight_decay_ : 1; }
  /// Whether update() reads LowRankChildren::squared_noise.
  bool limits_outliers() const { return step_ > 1; }
  ConstGenes point() const { return centre_; }
  /// The mean of the recent centres. Empty if it is not kept, or not yet worth more than a member.
  ConstGenes average() const { return has_average_ ? ConstGenes(average_) : ConstGenes(); }
  void archive(Archive& archive);

 private:
  float step() const;
  /// Sets each member's weight in the mean of the selected, and returns how many are sound.
  std::size_t count_draws(const Generation& generation);
  /// Returns the weight that it took from the outliers.
  float limit_outliers(const Generation& generation, const Pool& pool, std::size_t sound);
  void measure_distances(const Generation& generation, const Pool& pool,
                         std::span<float> distances);
  /// out = the sum of weights_[i] * population[i].
  void combine(const Generation& generation, const Pool& pool, Genes out);
  /// Returns the squared length of the step that is left.
  float limit_step(const Generation& generation, float length);
  void decay_weights(float squared_move);
  void follow_path(const Generation& generation);

  float momentum_, step_, step_decay_, max_step_, weight_decay_, average_share_;
  bool in_crossover_;
  bool is_used_;
  bool shifts_children_;
  std::uint64_t generations_ = 0;  ///< Since the population was drawn.
  float first_size_ =
      0;  ///< The squared length of the first best individual, before first_scale().
  bool has_average_ = false;
  Floats centre_, last_centre_, shift_, path_, average_;
  std::vector<float> weights_, distances_;  ///< One for each member.
  std::vector<float> by_child_;             ///< Working memory, for each low-rank child.
  std::vector<Term> terms_;
  Floats reaches_;  ///< Each child's multiple of the path.
};

}  // namespace brood
