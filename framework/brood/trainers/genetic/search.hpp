#pragma once

#include <array>
#include <optional>
#include <vector>

#include "brood/trainers/genetic/centre.hpp"
#include "brood/trainers/genetic/operator_set.hpp"
#include "brood/trainers/genetic/pool.hpp"
#include "brood/trainers/genetic/stall.hpp"

namespace brood {

/// One population, evolved by ask and tell. It knows no operator by name.
///
/// A generation asks for its children and, when batches change, for some parents again. The first
/// generation, and one that restarts the search, asks for a new population instead.
/// Children that are one base plus a low-rank mutation's noise are kept in that form. Such a child
/// is written out only if its genes are read, or if it survives a second generation.
class GeneticSearch {
 public:
  /// `seed` keys its random numbers; batches follow the run's seed, so that several populations
  /// share them. `first_member` is its place among all the members of a run.
  GeneticSearch(const EvolutionSettings& settings, const Session& session, std::uint64_t seed,
                std::size_t first_member = 0);

  // See Optimizer. `number` is the generation's: 0 for the first population.
  Candidates ask(std::uint64_t number);
  Genes write(std::size_t i);
  void tell(const Scores& scores);
  bool asks_again() const { return phase_ != Phase::between_generations; }

  /// The network that an operator offers, or else the averaged one, or else the best individual.
  ConstGenes model() const;
  Population current_population() const { return {pool_.member_storage(), 0, 0}; }
  Diagnostics diagnostics();
  void archive(Archive& archive);

  // For trainers that move or rewrite members between generations. They must leave them sorted.
  Pool& pool() { return pool_; }
  Centre& centre() { return centre_; }
  std::span<float> run_state(Kind kind) { return operators_[static_cast<int>(kind)].run_state; }
  /// An ask for rewritten members, on the last generation's batch. Its tell() sorts the members.
  Candidates ask_members(std::span<const Index> places);

 private:
  enum class Phase { between_generations, population, children, parents, members };

  void begin_generation();
  void select();
  void before_breeding(OperatorSlot& slot);
  void write_member(std::size_t place);
  void begin_population();
  /// Draws the noise of a low-rank mutation for this many individuals.
  LowRankChildren& draw_factors(const Generation& generation, std::size_t count);
  /// The genes that the crossover would give every child, or none if they differ.
  ConstGenes common_base() const;
  void inherit_state(std::size_t child);
  Genes cross(std::size_t child);
  void mutate_whole_generation();
  void breed(std::size_t child);
  void take_population(const Scores& scores);
  void take_children(const Scores& scores);
  void list_stale_parents();
  void take_parents(const Scores& scores);
  void end_generation();
  void compare_with_parents();
  void after_scoring(OperatorSlot& slot);
  void choose_survivors();

  Batch batch() const { return {facts_.batch, facts_.batches_change() ? number_ : 0}; }
  /// Gives row `i` of the scores to an individual. The share `inheritance` of its loss is
  /// `inherited`, unless that is not finite.
  void take_score(std::size_t place, const Scores& scores, std::size_t i, double inherited);
  Generation view(const OperatorSlot& slot) const;
  Offspring offspring(const OperatorSlot& slot) const;
  Random hook_random(const OperatorSlot& slot, int hook) const;

  Evaluator& evaluator_;
  Facts facts_;
  std::uint64_t seed_;
  std::size_t first_member_;
  float inheritance_;
  StallWatch stall_;
  OperatorSet operators_;
  Pool pool_;
  Centre centre_;

  /// Under a low-rank mutation: the latest individuals' noise, and room for that of the next.
  std::array<LowRankChildren, 2> factors_;
  std::size_t latest_ = 0;
  bool is_described_ = false;  ///< The latest individuals share a base, and are not written out.

  Phase phase_ = Phase::population;
  std::uint64_t number_ = 0;
  bool has_bred_ = false;  ///< Since the population was drawn.
  bool has_selected_ = false;
  std::optional<Generation> crossing_, mutating_;
  std::vector<float> first_state_;
  std::vector<Index> selected_, ranking_, survivors_;
  std::vector<Index> asked_;        ///< The members of the present ask.
  std::vector<Index> marks_;        ///< Working memory, one for each member.
  std::vector<Genes> child_genes_;  ///< For Mutation::mutate_all.
  std::vector<double> parent_losses_;
  std::vector<float> rounded_parent_losses_;
  std::uint64_t births_ = 0;
  std::uint64_t successes_ = 0;
};

}  // namespace brood
