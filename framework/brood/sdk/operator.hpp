#pragma once

#include <cstddef>
#include <span>

#include "brood/core/error.hpp"
#include "brood/sdk/component.hpp"
#include "brood/sdk/population.hpp"

namespace brood {

/// What an operator asks of the engine, from its optional `needs(facts)`.
struct Needs {
  std::size_t parents = 2;           ///< Crossover: parents of each child.
  std::size_t run_state = 0;         ///< Floats kept for the run, and checkpointed.
  std::size_t individual_state = 0;  ///< Floats in each individual, inherited and checkpointed.
  bool cases = false;                ///< Population::cases.
  /// When batches change, score the parents again so that they compare with their children.
  bool comparable_parents = false;
  /// The run state starts with a network, which the run is to use instead of the best individual.
  bool offers_model = false;
  /// Elitism: how many children a generation has; 0 for the population's size.
  std::size_t children = 0;
  /// Elitism: only this many of the best parents can survive, so only they are scored again when
  /// batches change.
  std::size_t contenders = static_cast<std::size_t>(-1);
  /// Elitism: when batches change, its `after` gets a fresh batch of this many rows or episodes.
  std::size_t retest_batch = 0;
  /// Crossover, mutation: its mean use of the evaluator for one child, in fitness calls, so that
  /// the last generation can stop at the budget.
  double extra_calls = 0;
  bool mean_of_parents = false;  ///< Generation::mean_of_parents.
  /// Crossover: every child is just that mean, so the engine may write it without a call.
  bool child_is_mean = false;
  bool child_is_parent = false;  ///< Crossover: every child is just a copy of its first parent.
  /// A mutation that has `perturb`: the children in a Family, and the rank of their noise. Either
  /// becomes 1 if it is left at 0. Any other operator must leave them at 0.
  std::size_t family = 0;
  std::size_t rank = 0;
  /// Mutation: mutate_all() is called once a generation, in place of mutate().
  bool whole_generation = false;
};

/// Whether every generation's children differ from one base only by noise of low rank, and so need
/// not be written out. The engine has to clip a plain vector's.
inline bool children_share_base(const Needs& crossover, const Needs& mutation, const Facts& facts) {
  return crossover.mean_of_parents && crossover.child_is_mean && mutation.family > 0 &&
         !facts.is_vector();
}

/// A wrapped operator. Each has one main call, and may have any of the other three.
/// All are const: whatever changes during a run lives in the state that the engine owns.
class Operator : public Component {
 public:
  virtual Needs needs(const Facts& facts) const = 0;
  /// Once: the first run state, and the individual state of the first population. Both start as 0.
  virtual void start(const Facts& facts, std::span<float> run_state,
                     std::span<float> individual_state) const = 0;
  /// Serial, before breeding. For all but selection, the parents have been selected.
  virtual void before(const Generation& generation, std::span<float> state,
                      Random& random) const = 0;
  /// Serial, once the children are scored.
  virtual void after(const Generation& generation, const Offspring& offspring,
                     std::span<float> state, Random& random) const = 0;
};

class Selection : public Operator {
 public:
  static constexpr Kind kind = Kind::selection;
  /// Fills every slot with a place in the population. Consecutive slots are one child's parents.
  virtual void select(const Generation& generation, std::span<Index> slots,
                      Random& random) const = 0;
};

class Crossover : public Operator {
 public:
  static constexpr Kind kind = Kind::crossover;
  /// Writes every gene of the child. Runs in parallel.
  virtual void cross(const Parents& parents, Genes child, Random& random) const = 0;
};

class Mutation : public Operator {
 public:
  static constexpr Kind kind = Kind::mutation;
  /// Changes the child in place. Runs in parallel. A mutation may leave out `parents`.
  virtual void mutate(const Parents& parents, Genes child, Random& random) const = 0;
  /// In place of `mutate`, for noise of low rank: writes every factor of one family. Runs in
  /// parallel. A first population may be one network with this noise; `generation.number` is then
  /// 0, and it has no individuals.
  virtual void perturb(const Generation& /*generation*/, const Family& /*family*/,
                       Random& /*random*/) const {}
  /// Serial, once every child is crossed; see Needs::whole_generation.
  virtual void mutate_all(const Generation& /*generation*/, std::span<const Genes> /*children*/,
                          Random& /*random*/) const {}
};

class Elitism : public Operator {
 public:
  static constexpr Kind kind = Kind::elitism;
  /// Fills the next population with distinct survivors: i for parent i, and population.size() + c
  /// for child c. Among equal losses, the earlier place ranks first.
  virtual void survive(const Generation& generation, const Offspring& offspring,
                       std::span<Index> next, Random& random) const = 0;
};

namespace detail {

template <class Interface, class T>
class WrappedOperator : public Wrapped<Interface, T> {
 public:
  Needs needs([[maybe_unused]] const Facts& facts) const override {
    if constexpr (requires { &T::needs; }) return this->self.needs(facts);
    return {};
  }
  void start([[maybe_unused]] const Facts& facts, [[maybe_unused]] std::span<float> run_state,
             [[maybe_unused]] std::span<float> individual_state) const override {
    if constexpr (requires { &T::start; }) this->self.start(facts, run_state, individual_state);
  }
  void before([[maybe_unused]] const Generation& generation,
              [[maybe_unused]] std::span<float> state,
              [[maybe_unused]] Random& random) const override {
    if constexpr (requires { &T::before; }) this->self.before(generation, state, random);
  }
  void after([[maybe_unused]] const Generation& generation,
             [[maybe_unused]] const Offspring& offspring, [[maybe_unused]] std::span<float> state,
             [[maybe_unused]] Random& random) const override {
    if constexpr (requires { &T::after; }) this->self.after(generation, offspring, state, random);
  }
};

template <class T>
struct WrappedSelection final : WrappedOperator<Selection, T> {
  void select(const Generation& generation, std::span<Index> slots, Random& random) const override {
    this->self.select(generation, slots, random);
  }
};

template <class T>
struct WrappedCrossover final : WrappedOperator<Crossover, T> {
  void cross(const Parents& parents, Genes child, Random& random) const override {
    this->self.cross(parents, child, random);
  }
};

template <class T>
struct WrappedMutation final : WrappedOperator<Mutation, T> {
  void mutate([[maybe_unused]] const Parents& parents, Genes child, Random& random) const override {
    if constexpr (std::is_invocable_v<decltype(&T::mutate), T&, Genes, Random&> ||
                  std::is_invocable_v<decltype(&T::mutate), Genes, Random&>)
      this->self.mutate(child, random);
    else
      this->self.mutate(parents, child, random);
  }
};

template <class T>
struct WrappedLowRankMutation final : WrappedOperator<Mutation, T> {
  Needs needs(const Facts& facts) const override {
    Needs own = WrappedOperator<Mutation, T>::needs(facts);
    if (own.family == 0) own.family = 1;
    if (own.rank == 0) own.rank = 1;
    return own;
  }
  void mutate(const Parents&, Genes, Random&) const override {
    throw Failure("it has perturb() in place of mutate()");
  }
  void perturb(const Generation& generation, const Family& family, Random& random) const override {
    this->self.perturb(generation, family, random);
  }
};

template <class T>
struct WrappedElitism final : WrappedOperator<Elitism, T> {
  void survive(const Generation& generation, const Offspring& offspring, std::span<Index> next,
               Random& random) const override {
    this->self.survive(generation, offspring, next, random);
  }
};

}  // namespace detail
}  // namespace brood
