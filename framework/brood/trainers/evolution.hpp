#pragma once

#include "brood/trainers/genetic/search.hpp"

namespace brood {

/// A genetic algorithm that has its own candidates scored, for a trainer with `start` and `step`.
class Evolution : public GeneticSearch {
 public:
  /// Draws and scores the first population.
  Evolution(const EvolutionSettings& settings, const Session& session, std::uint64_t seed)
      : GeneticSearch(settings, session, seed), evaluator_(session.evaluator) {
    step(0);
  }

  /// One generation. `number` counts from 1.
  void step(std::uint64_t number) {
    const auto write_group = [this](std::size_t first, std::span<Genes> group) {
      for (Genes& genes : group) genes = write(first++);
    };
    do {
      evaluator_.evaluate(ask(number), write_group, scores_);
      tell(scores_);
    } while (asks_again());
  }

 private:
  Evaluator& evaluator_;
  Scores scores_;
};

}  // namespace brood
