#pragma once

#include <vector>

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
  /// Once the parents are selected.
  void update(const Generation& generation);
  // These run in parallel.
  /// Moves what a crossover has written.
  void move(std::size_t child, Genes genes) const;
  /// The same as move() of a copy of point(), in one pass.
  void write(std::size_t child, Genes genes) const;

  ConstGenes point() const { return centre_; }
  /// The mean of the recent centres. Empty if it is not kept, or not yet worth more than a member.
  ConstGenes average() const { return has_average_ ? ConstGenes(average_) : ConstGenes(); }
  void archive(Archive& archive);

 private:
  float step() const;
  /// Sets each member's weight in the mean of the selected, and returns how many are sound.
  std::size_t count_draws(const Generation& generation);
  /// Returns the weight that it took from the outliers.
  float limit_outliers(const Generation& generation, std::size_t sound);
  /// out = the sum of weights_[i] * population[i].
  void combine(const Generation& generation, Genes out) const;
  void decay_weights();
  void follow_path(const Generation& generation);

  float momentum_, step_, step_decay_, weight_decay_, average_share_;
  bool in_crossover_;
  bool is_used_;
  bool shifts_children_;
  std::uint64_t generations_ = 0;  ///< Since the population was drawn.
  bool has_average_ = false;
  Floats centre_, last_centre_, shift_, path_, average_;
  std::vector<float> weights_, distances_;  ///< One for each member.
  Floats reaches_;                          ///< Each child's multiple of the path.
};

}  // namespace brood
