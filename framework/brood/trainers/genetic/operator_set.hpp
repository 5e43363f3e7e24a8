#pragma once

#include <array>
#include <memory>
#include <new>

#include "brood/core/error.hpp"
#include "brood/trainers/genetic/settings.hpp"

namespace brood {

/// An operator with the state that the engine keeps for it.
struct OperatorSlot {
  std::unique_ptr<Operator> component;
  Needs needs;
  Purpose purpose;
  std::size_t state_offset;  ///< Within an individual's state.
  Floats run_state;

  /// This operator's part of an individual's state.
  std::span<float> part_of(std::span<float> state) const {
    return state.subspan(state_offset, needs.individual_state);
  }

  /// Calls use(operator), and puts the operator's name on what it throws. The cause stays nested.
  template <class Interface = Operator, class Use>
  void call(const Use& use) const {
    try {
      use(static_cast<const Interface&>(*component));
    } catch (...) {
      rethrow_with_name();
    }
  }

 private:
  [[noreturn]] void rethrow_with_name() const;
};

/// The four operators of a genetic algorithm, in the order of Kind.
class OperatorSet : public std::array<OperatorSlot, 4> {
 public:
  OperatorSet(const EvolutionSettings& settings, const Registry& registry, const Facts& facts);

  const OperatorSlot& selection() const { return (*this)[0]; }
  const OperatorSlot& crossover() const { return (*this)[1]; }
  const OperatorSlot& mutation() const { return (*this)[2]; }
  const OperatorSlot& elitism() const { return (*this)[3]; }

  bool any_needs(bool Needs::*need) const;
  /// The floats of state in each individual.
  std::size_t individual_state() const {
    return back().state_offset + back().needs.individual_state;
  }
  /// Starts every operator afresh, and writes the first population's individual state.
  void start(const Facts& facts, std::span<float> individual_state);
};

}  // namespace brood
