#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "brood/core/archive.hpp"
#include "brood/sdk/component.hpp"
#include "brood/sdk/evaluator.hpp"
#include "brood/sdk/population.hpp"

namespace brood {

class Optimizer;
class Registry;

/// What a trainer works with.
struct Session {
  Evaluator& evaluator;
  const Registry& registry;  ///< To make the operators that its parameters name.
  std::uint64_t seed = 0;
  std::uint64_t iteration = 0;  ///< 0 in start(), then 1, 2, ... in step().

  Random random(Purpose purpose, std::size_t index = 0) const {
    return {seed, purpose, iteration, index};
  }
};

/// What the engine needs to know about a trainer, from its optional `profile(facts)`.
struct TrainerProfile {
  bool counts_epochs = false;  ///< Its iterations are epochs, not generations.
  double evaluations = 0;      ///< The default budget; 0 for that of the genetic algorithm.
  std::size_t population = 0;  ///< Facts::population for its operators.
  std::size_t batch = 0;       ///< Facts::batch for its operators; 0 for the whole.
  double floats = 0;           ///< Its memory, to refuse what cannot fit; 0 for two populations.
};

/// For learning curves, from a trainer's optional `diagnostics()`. NaN where it does not apply.
struct Diagnostics {
  /// The root mean square difference between two individuals' genes.
  float diversity = std::numeric_limits<float>::quiet_NaN();
  /// The share of children since the last call that beat their best parent.
  float success = std::numeric_limits<float>::quiet_NaN();
};

/// A wrapped trainer. One object serves one run, and its calls are serial.
class Trainer : public Component {
 public:
  static constexpr Kind kind = Kind::trainer;

  virtual TrainerProfile profile(const Facts& facts) const = 0;
  /// Allocates, and makes the first model or population.
  virtual void start(Session& session) = 0;
  /// One generation or epoch. It must spend some of the budget.
  virtual void step(Session& session) = 0;
  /// The network that the trainer would hand in now.
  virtual ConstGenes model() = 0;
  /// Lists all that step() changes. To resume, the engine calls start() and then this.
  virtual void archive(Archive& archive) = 0;
  virtual Diagnostics diagnostics() = 0;
  /// Optional: the individuals that it keeps, best first, for observers and for saving.
  virtual Population current_population() = 0;
  /// Null unless it asks and tells.
  virtual Optimizer* optimizer() { return nullptr; }
};

namespace detail {

template <class Interface, class T>
struct WrappedTrainerBase : Wrapped<Interface, T> {
  TrainerProfile profile([[maybe_unused]] const Facts& facts) const override {
    if constexpr (requires { &T::profile; }) return this->self.profile(facts);
    return {};
  }
  ConstGenes model() override { return this->self.model(); }
  void archive(Archive& archive) override { this->self.archive(archive); }
  Diagnostics diagnostics() override {
    if constexpr (requires { &T::diagnostics; }) return this->self.diagnostics();
    return {};
  }
  Population current_population() override {
    if constexpr (requires { &T::current_population; }) return this->self.current_population();
    return {};
  }
};

template <class T>
struct WrappedTrainer final : WrappedTrainerBase<Trainer, T> {
  void start(Session& session) override { this->self.start(session); }
  void step(Session& session) override { this->self.step(session); }
};

}  // namespace detail
}  // namespace brood
