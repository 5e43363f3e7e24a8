#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "brood/sweep/tuning/sampler.hpp"

namespace brood::sweep {

/// Iterated racing, after irace (López-Ibáñez and others, 2016). In each iteration the elites meet
/// challengers drawn near them, one seed at a time, and the losers drop out. What it does next
/// follows from complete rounds of results alone, so replaying the stored ones resumes it.
class Race {
 public:
  /// `budget` counts pairs of a candidate and a seed. `candidates` start the race; if they are all
  /// the configurations (`exhaustive`), only a significant loss drops one.
  Race(std::vector<Axis> axes, std::size_t seeds, std::size_t budget, std::uint64_t sampler_seed,
       std::vector<std::size_t> candidates, bool exhaustive);

  /// How many candidates to start with, when there are more than the budget can try.
  static std::size_t first_candidates(std::size_t seeds, std::size_t budget);

  /// Call it when all seeds given so far have their results. Gives out more, or returns false:
  /// then at least one candidate has had every seed.
  bool advance(CandidateSet& set);
  std::size_t unspent() const { return budget_ - spent_; }

 private:
  void judge(CandidateSet& set);
  bool give_seeds(CandidateSet& set);
  void start_iteration(CandidateSet& set);
  Point point_near_elites(const CandidateSet& set);
  std::size_t reserve(const CandidateSet& set) const;

  std::vector<Axis> axes_;
  std::size_t seeds_;
  std::size_t budget_;
  std::uint64_t sampler_seed_;
  bool exhaustive_;

  std::vector<std::size_t> alive_;  ///< The best first, as of the last judgement.
  std::size_t step_ = 0;            ///< The seeds that all of them have had.
  std::size_t steps_;               ///< Where this iteration ends.
  std::size_t spent_ = 0;
  std::size_t draws_ = 0;
  bool last_iteration_;
};

}  // namespace brood::sweep
