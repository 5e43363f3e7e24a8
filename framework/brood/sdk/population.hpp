#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "brood/core/genes.hpp"
#include "brood/core/random.hpp"
#include "brood/sdk/evaluator.hpp"

// The read-only views that operators get of a genetic algorithm.

namespace brood {

/// Writes out an individual's genes when they are first read. It may be called in parallel.
class GeneSource {
 public:
  virtual const float* genes(const float* row) const = 0;

 protected:
  ~GeneSource() = default;
};

/// Where a population's numbers lie. Operators use Population instead.
struct PopulationStorage {
  std::span<float* const> rows;  ///< Each: the genes, then individual state, then case losses.
  std::span<const double> exact_losses;
  std::span<const float> losses;
  std::span<const std::uint32_t> ages;
  std::size_t genes = 0;
  std::size_t cases_offset = 0;
  std::size_t cases = 0;
  const GeneSource* source = nullptr;  ///< If set, it has the genes, and the rows do not.
};

class Population {
 public:
  Population() = default;
  Population(const PopulationStorage& storage, std::size_t state_offset, std::size_t state_size)
      : storage_(storage), state_offset_(state_offset), state_size_(state_size) {}

  std::size_t size() const { return storage_.rows.size(); }
  ConstGenes operator[](std::size_t i) const {
    const float* row = storage_.rows[i];
    return {storage_.source == nullptr ? row : storage_.source->genes(row), storage_.genes};
  }
  /// Lower is better; NaN for a broken network. Compare with better().
  double exact_loss(std::size_t i) const { return storage_.exact_losses[i]; }
  std::span<const double> exact_losses() const { return storage_.exact_losses; }
  /// The same rounded to 32 bits, for arithmetic with genes and for the vector calls.
  float loss(std::size_t i) const { return storage_.losses[i]; }
  std::span<const float> losses() const { return storage_.losses; }
  /// Generations survived; 0 for a child.
  std::uint32_t age(std::size_t i) const { return storage_.ages[i]; }
  /// The loss on each row or episode of one batch that all share, if Needs::cases asked for it.
  std::span<const float> cases(std::size_t i) const {
    return {storage_.rows[i] + storage_.cases_offset, storage_.cases};
  }
  /// This operator's Needs::individual_state floats.
  std::span<const float> state(std::size_t i) const {
    return {storage_.rows[i] + state_offset_, state_size_};
  }

 private:
  PopulationStorage storage_;
  std::size_t state_offset_ = 0;
  std::size_t state_size_ = 0;
};

/// What one operator sees of the generation being bred.
struct Generation {
  const Evaluator& evaluator;
  const Layout& layout;
  /// Sorted: individual 0 is the best, and broken ones come last.
  Population population;
  std::span<const float> state;  ///< This operator's Needs::run_state floats.
  std::uint64_t number = 0;      ///< 1 for the first children.
  std::size_t children = 0;
  std::size_t parents_per_child = 0;
  /// Every child's parents, child by child. Empty until selection has run.
  std::span<const Index> selected;
  std::uint64_t seed = 0;
  Purpose purpose = Purpose::trainer;
  /// If Needs asked for it: the mean of the selected, each counted as often as it was drawn, after
  /// the GA's `step` and `weight_decay`. The children of a crossover that asks are not moved again.
  ConstGenes mean_of_parents{};

  /// Those of a plain vector. The engine clips every child to them.
  const Bounds& bounds() const { return evaluator.facts().bounds; }
  std::span<const Index> parents_of(std::size_t child) const {
    return selected.subspan(child * parents_per_child, parents_per_child);
  }
  /// The stream that this operator gets for child `index`, for children that share numbers.
  Random random(std::size_t index) const { return {seed, purpose, number, index}; }
};

/// One child's parents.
struct Parents {
  const Generation& generation;
  std::size_t child;  ///< Which child this is, from 0.
  /// This operator's Needs::individual_state floats in the child: a copy of the first parent's,
  /// for the operator to change.
  std::span<float> child_state;

  std::size_t size() const { return generation.parents_per_child; }
  /// The parent's place in the population, which is also its rank.
  Index index(std::size_t k) const { return generation.selected[child * size() + k]; }
  ConstGenes operator[](std::size_t k) const { return generation.population[index(k)]; }
  float loss(std::size_t k) const { return generation.population.loss(index(k)); }
  double exact_loss(std::size_t k) const { return generation.population.exact_loss(index(k)); }
};

/// The scored children, in the order of their birth.
struct Offspring : Population {
  std::span<const Index> ranking;  ///< The children from best to worst.
  /// For each child, the loss of its best parent.
  std::span<const double> exact_parent_losses;
  std::span<const float> parent_losses;  ///< Rounded to 32 bits.
};

}  // namespace brood
