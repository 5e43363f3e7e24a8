#include "brood/trainers/genetic/operator_set.hpp"

#include <algorithm>
#include <exception>

namespace brood {

void OperatorSlot::rethrow_with_name() const {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    throw;  // the machine's fault, not the operator's
  } catch (const std::exception& error) {
    std::throw_with_nested(Failure(component->title + ": " + error.what()));
  } catch (...) {
    throw Failure(component->title + ": threw something that is not a std::exception");
  }
}

OperatorSet::OperatorSet(const EvolutionSettings& settings, const Registry& registry,
                         const Facts& facts) {
  std::size_t count = 0;
  std::size_t offset = 0;
  const auto add = [&](std::unique_ptr<Operator> component, Purpose purpose) {
    const Needs needs = component->needs(facts);
    if (needs.parents == 0) throw Failure(component->title + ": needs at least one parent");
    (*this)[count++] = {std::move(component), needs, purpose, offset, Floats(needs.run_state)};
    offset += needs.individual_state;
  };
  add(registry.make<Selection>(settings.selection, facts), Purpose::selection);
  add(registry.make<Crossover>(settings.crossover, facts), Purpose::crossover);
  add(registry.make<Mutation>(settings.mutation, facts), Purpose::mutation);
  add(registry.make<Elitism>(settings.elitism, facts), Purpose::elitism);
}

bool OperatorSet::any_needs(bool Needs::*need) const {
  return std::ranges::any_of(*this, [need](const OperatorSlot& slot) { return slot.needs.*need; });
}

void OperatorSet::start(const Facts& facts, std::span<float> individual_state) {
  std::ranges::fill(individual_state, 0);
  for (OperatorSlot& slot : *this) {
    std::ranges::fill(slot.run_state, 0);
    slot.call([&](const Operator& each) {
      each.start(facts, slot.run_state, slot.part_of(individual_state));
    });
  }
}

}  // namespace brood
