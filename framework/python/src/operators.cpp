// Each operator calls Python once a generation, from one of the engine's serial steps, with arrays
// that own their memory.

#include <fmt/format.h>

#include <cmath>

#include "brood/core/matrix.hpp"
#include "components.hpp"

namespace brood::python {
namespace {

/// The fields of brood.Generation.
nb::dict fields_of(const Generation& generation) {
  const Population& population = generation.population;
  const std::size_t each = generation.parents_per_child;
  nb::list layers;
  for (const Layer& layer : generation.layout.layers)
    layers.append(nb::make_tuple(layer.offset, layer.neurons, layer.neuron_size()));
  nb::dict fields;
  fields["number"] = generation.number;
  fields["population"] = matrix_of<float>(population, population.size(), generation.layout.size());
  fields["losses"] = array_of<double>(population.exact_losses());
  fields["parents"] = array_of<std::int64_t>(generation.selected).attr("reshape")(-1, each);
  fields["state"] = array_of<float>(generation.state);
  fields["lower"] = array_of<float>(generation.bounds().lower());
  fields["upper"] = array_of<float>(generation.bounds().upper());
  fields["blocks"] = layers;
  return fields;
}

/// Copies an array with a row for each child to rows[0], rows[1]...
template <class Rows>
void take_children(nb::handle array, Rows& rows, const Generation& generation) {
  const std::size_t genes = generation.layout.size();
  const Buffer<const float> buffer(array);
  const ConstGenes all = buffer.items(generation.children * genes);
  for (std::size_t i = 0; i < generation.children; ++i) {
    const float* from = &all[i * genes];
    float* to = rows[i].data();
    int has_nan = 0;
    for (std::size_t k = 0; k < genes; ++k)
      has_nan |= static_cast<int>(std::isnan(to[k] = from[k]));
    // A NaN may be inherited, from a network that has overflowed.
    const auto is_broken = [&](Index place) {
      return std::isnan(generation.population.loss(place));
    };
    if (has_nan != 0 && std::ranges::none_of(generation.parents_of(i), is_broken))
      throw Failure(fmt::format("it gave child {} a gene that is NaN", i));
  }
}

void take_places(nb::handle array, std::span<Index> places) {
  std::ranges::copy(Buffer<const std::int64_t>(array).items(places.size()), places.begin());
}

template <class Interface>
class PythonOperator : public PythonComponent<Interface> {
 public:
  explicit PythonOperator(std::shared_ptr<const Definition> definition)
      : PythonComponent<Interface>(std::move(definition)),
        wants_generation_(this->declared().at("wants_generation")),
        has_after_(this->declared().at("has_after")) {}

  Needs needs(const Facts&) const override {
    Needs needs;
    needs.parents = this->declared().at("parents");
    needs.run_state = this->declared().at("state");
    needs.comparable_parents = has_after_;
    needs.whole_generation = Interface::kind == Kind::mutation;
    return needs;
  }
  void start(const Facts&, std::span<float>, std::span<float>) const override {}
  void before(const Generation&, std::span<float>, Random&) const override {}

  void after(const Generation& generation, const Offspring& offspring, std::span<float> state,
             Random&) const override {
    if (!has_after_) return;
    with_python([&] {
      const nb::object changed = this->bound()->attr("after")(
          array_of<float>(state), array_of<double>(offspring.exact_losses()),
          array_of<double>(offspring.exact_parent_losses));
      std::ranges::copy(Buffer<const float>(changed).items(generation.state.size()), state.begin());
    });
  }

 protected:
  template <class... Arguments>
  nb::object call(const Generation& generation, Random& random, const Arguments&... rest) const {
    const nb::object fields = wants_generation_ ? nb::object(fields_of(generation)) : nb::none();
    return call_keyed(*this->bound(), random, fields, rest...);
  }

 private:
  bool wants_generation_;
  bool has_after_;
};

struct PythonSelection final : PythonOperator<Selection> {
  using PythonOperator::PythonOperator;

  void select(const Generation& generation, std::span<Index> slots, Random& random) const override {
    with_python([&] {
      const nb::object losses = array_of<double>(generation.population.exact_losses());
      take_places(call(generation, random, losses, slots.size()), slots);
    });
  }
};

class PythonCrossover final : public PythonOperator<Crossover> {
 public:
  using PythonOperator::PythonOperator;

  void before(const Generation& generation, std::span<float>, Random& random) const override {
    const std::size_t genes = generation.layout.size();
    std::vector<ConstGenes> parents;
    parents.reserve(generation.selected.size());
    for (const Index place : generation.selected) parents.push_back(generation.population[place]);
    children_.resize(generation.children, genes);
    with_python([&] {
      const nb::tuple shape =
          nb::make_tuple(generation.children, generation.parents_per_child, genes);
      const nb::object array = array_of_rows<float>(parents, parents.size(), shape);
      take_children(call(generation, random, array), children_, generation);
    });
  }
  void cross(const Parents& parents, Genes child, Random&) const override {
    std::ranges::copy(children_[parents.child], child.begin());
  }

 private:
  mutable Matrix children_;  ///< This generation's. Each population has an operator of its own.
};

struct PythonMutation final : PythonOperator<Mutation> {
  using PythonOperator::PythonOperator;

  void mutate(const Parents&, Genes, Random&) const override {
    throw Failure("it takes a whole generation, and this trainer mutates one child at a time");
  }
  void mutate_all(const Generation& generation, std::span<const Genes> children,
                  Random& random) const override {
    with_python([&] {
      const nb::object array =
          matrix_of<float>(children, children.size(), generation.layout.size());
      take_children(call(generation, random, array), children, generation);
    });
  }
};

struct PythonElitism final : PythonOperator<Elitism> {
  using PythonOperator::PythonOperator;

  void survive(const Generation& generation, const Offspring& offspring, std::span<Index> next,
               Random& random) const override {
    with_python([&] {
      take_places(call(generation, random, array_of<double>(generation.population.exact_losses()),
                       array_of<double>(offspring.exact_losses())),
                  next);
    });
  }
};

}  // namespace

std::unique_ptr<Component> make_operator(Kind kind, std::shared_ptr<const Definition> definition) {
  switch (kind) {
    case Kind::selection: return std::make_unique<PythonSelection>(std::move(definition));
    case Kind::crossover: return std::make_unique<PythonCrossover>(std::move(definition));
    case Kind::mutation: return std::make_unique<PythonMutation>(std::move(definition));
    default: return std::make_unique<PythonElitism>(std::move(definition));
  }
}

}  // namespace brood::python
