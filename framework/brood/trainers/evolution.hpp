#pragma once

#include <array>
#include <memory>
#include <vector>

#include "brood/sdk/registry.hpp"
#include "brood/trainers/pool.hpp"
#include "brood/trainers/stall.hpp"

namespace brood {

/// The parameters of a genetic algorithm, for every trainer that is built from one.
struct EvolutionSettings {
  static constexpr auto family = TrainerFamily::genetic;

  std::size_t population = 64;
  std::size_t batch = 0;
  float inheritance = 0;
  std::size_t patience = 0;
  Spec selection, crossover, mutation, elitism;

  void adapt(const Facts& facts);
  void declare(Parameters& parameters);
  TrainerProfile profile(const Facts&) const { return {.population = population, .batch = batch}; }
};

/// One population and the loop that evolves it. It knows no operator by name.
class Evolution {
 public:
  /// Draws and scores the first population. `seed` keys its random numbers; batches follow the
  /// run's seed, so that several populations share them.
  Evolution(const EvolutionSettings& settings, const Session& session, std::uint64_t seed);

  /// One generation. `number` counts from 1.
  void step(std::uint64_t number);

  /// The best individual, or the network that an operator offers in its place.
  ConstGenes model() const;
  Diagnostics diagnostics();
  void archive(Archive& archive);

  /// For trainers that move or rewrite members between generations. They must leave them sorted.
  Pool& pool() { return pool_; }
  std::span<float> run_state(Kind kind) { return parts_[static_cast<int>(kind)].state; }
  /// Scores a member or a child on the current batch. May be called in parallel.
  void score(std::size_t place);

 private:
  /// An operator with the state that the engine keeps for it.
  struct Part {
    std::unique_ptr<Operator> component;
    Needs needs;
    Purpose purpose;
    std::size_t state_offset;  ///< Within an individual's state.
    Floats state;
  };
  using Parts = std::array<Part, 4>;  ///< In the order of Kind.

  static Parts make_parts(const EvolutionSettings& settings, const Session& session,
                          const Facts& facts);
  Pool make_pool() const;
  const Part& part(Kind kind) const { return parts_[static_cast<int>(kind)]; }
  Generation view(const Part& part) const;
  Offspring offspring(const Part& part) const;
  Random serial_random(const Part& part, int call) const;

  /// Scores place(i) for i in [begin, end).
  template <class Place>
  void score_group(std::size_t begin, std::size_t end, const Place& place);
  void leave_unscored(std::size_t place);
  /// Moves an individual's loss towards `loss`, by the share `inheritance`.
  void inherit(std::size_t place, float loss);

  void populate();
  void select();
  void before_breeding(Part& part);
  void breed_and_score();
  void score_parents_again();
  void compare_with_parents();
  void after_scoring(Part& part);
  void choose_survivors();

  Evaluator& evaluator_;
  Facts facts_;
  std::uint64_t seed_;
  float inheritance_;
  StallWatch stall_;
  Parts parts_;
  Pool pool_;

  std::uint64_t number_ = 0;
  bool has_bred_ = false;  ///< Since the population was drawn.
  bool has_selected_ = false;
  std::vector<Index> selected_, ranking_, survivors_, places_;
  std::vector<float> parent_losses_;
  std::uint64_t births_ = 0;
  std::uint64_t successes_ = 0;
};

}  // namespace brood
