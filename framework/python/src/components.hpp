#pragma once

// Components whose work is a Python function. brood/_components.py is the other side.

#include <deque>

#include "brood/problems/functions/batch_task.hpp"
#include "brood/sdk/registry.hpp"
#include "objects.hpp"

namespace brood::python {

/// A decorated function, and what it declares: see Component.declaration.
struct Definition {
  Held component;
  Json declared;
};

/// The values of a function's settings, which stand in for a struct's members.
class Settings {
 public:
  void declare(const Json& declared, Parameters& parameters);
  /// The component's `bind` for the present values. It needs no GIL.
  Held bind(const Definition& definition) const;

 private:
  std::deque<std::variant<double, int, bool, std::string, std::vector<double>>> values_;
  Parameters parameters_;
};

template <class Interface>
class PythonComponent : public Interface {
 public:
  explicit PythonComponent(std::shared_ptr<const Definition> definition)
      : definition_(std::move(definition)) {}

  void adapt(const Facts&) override {}
  void declare(Parameters& parameters) override { settings_.declare(declared(), parameters); }
  void prepare(const Facts&) override { bound_ = settings_.bind(*definition_); }

 protected:
  const Json& declared() const { return definition_->declared; }
  const Held& bound() const { return bound_; }

 private:
  std::shared_ptr<const Definition> definition_;
  Settings settings_;
  Held bound_;
};

/// Calls function(key, key, arguments...). The keys seed a NumPy generator from the stream.
template <class... Arguments>
nb::object call_keyed(nb::handle function, Random& random, const Arguments&... arguments) {
  std::array<std::uint64_t, 2> keys{};
  for (std::uint64_t& key : keys) {
    key = std::uint64_t{random.bits()} << 32;
    key |= random.bits();
  }
  return function(keys[0], keys[1], arguments...);
}

std::unique_ptr<Component> make_operator(Kind kind, std::shared_ptr<const Definition> definition);
std::unique_ptr<Component> make_problem(std::shared_ptr<const Definition> definition);
/// For a function that takes the two keys and a matrix of plain vectors.
BatchFitness vector_fitness(Held function);

/// Adds each of a list of decorated functions.
void add_components(Registry& registry, nb::handle components);

}  // namespace brood::python
