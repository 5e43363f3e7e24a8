#pragma once

#include <cstddef>
#include <numeric>
#include <span>

#include "brood/core/vectors.hpp"
#include "brood/sdk/population.hpp"

// Ways for an elitism to fill the next population. See Elitism::survive for the numbering.

namespace brood {

/// The first `count` parents, then as many children as fit.
inline void keep_first_parents(const Population& parents, std::size_t count,
                               std::span<Index> next) {
  const auto children = next.begin() + static_cast<std::ptrdiff_t>(count);
  std::iota(next.begin(), children, Index{0});
  std::iota(children, next.end(), static_cast<Index>(parents.size()));
}

/// The best of the children and of the parents for which may_stay(place) holds. A child wins a tie,
/// so that a population can drift across a plateau.
template <class Predicate>
void keep_best(const Population& parents, const Offspring& offspring, std::span<Index> next,
               Predicate may_stay) {
  Index parent = 0;
  auto child = offspring.ranking.begin();
  for (Index& survivor : next) {
    while (parent < parents.size() && !may_stay(parent)) ++parent;
    const bool parent_wins = child == offspring.ranking.end() ||
                             (parent < parents.size() &&
                              better(parents.exact_loss(parent), offspring.exact_loss(*child)));
    survivor = parent_wins ? parent++ : static_cast<Index>(parents.size()) + *child++;
  }
}

}  // namespace brood
