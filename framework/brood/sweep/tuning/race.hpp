#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "brood/sweep/experiment/space.hpp"

namespace brood::sweep {

/// The configurations in a race, by number. All of them take the same seeds in the same order.
class Field {
 public:
  virtual ~Field() = default;

  /// Adds a configuration that has no seeds yet, unless it is impossible or is there already.
  virtual std::optional<std::size_t> enter(const Point& point) = 0;
  virtual const Point& point(std::size_t entrant) const = 0;
  /// How many seeds it has been given.
  virtual std::size_t depth(std::size_t entrant) const = 0;
  virtual void add_seed(std::size_t entrant) = 0;
  /// Ranks some entrants, from 1 for the best, on the results of their seeds `first` to `last - 1`.
  virtual std::vector<double> ranks(std::span<const std::size_t> entrants, std::size_t first,
                                    std::size_t last) = 0;
};

/// Iterated racing, after irace (López-Ibáñez and others, 2016). In each iteration the elites meet
/// challengers drawn near them, one seed at a time, and the losers drop out. What it does next
/// follows from complete rounds of results alone, so replaying the stored ones resumes it.
class Race {
 public:
  /// `budget` counts pairs of an entrant and a seed. `entrants` start the race; if they are
  /// `everyone` there is, only a significant loss drops one.
  Race(std::vector<Axis> axes, std::size_t seeds, std::size_t budget, std::uint64_t sampler_seed,
       std::vector<std::size_t> entrants, bool everyone);

  /// How many entrants to start with, when there are more than the budget can try.
  static std::size_t first_entrants(std::size_t seeds, std::size_t budget);

  /// Call it when all seeds given so far have their results. Gives out more, or returns false:
  /// then at least one entrant has had every seed.
  bool advance(Field& field);
  std::size_t unspent() const { return budget_ - spent_; }

 private:
  void judge(Field& field);
  bool give_seeds(Field& field);
  void start_iteration(Field& field);
  Point point_near_elites(const Field& field);
  std::size_t reserve(const Field& field) const;

  std::vector<Axis> axes_;
  std::size_t seeds_;
  std::size_t budget_;
  std::uint64_t sampler_seed_;
  bool everyone_;

  std::vector<std::size_t> alive_;  ///< The best first, as of the last judgement.
  std::size_t step_ = 0;            ///< The seeds that all of them have had.
  std::size_t steps_;               ///< Where this iteration ends.
  std::size_t spent_ = 0;
  std::size_t draws_ = 0;
  bool last_iteration_;
};

}  // namespace brood::sweep
