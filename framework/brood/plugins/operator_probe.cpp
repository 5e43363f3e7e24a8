#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <functional>

#include "brood/core/error.hpp"
#include "brood/plugins/probe.hpp"
#include "brood/plugins/thread_check.hpp"
#include "brood/sdk/registry.hpp"

namespace brood {
namespace {

using Rule = Watch::Rule;

// Outputs start as this pattern, which is a NaN that no arithmetic makes and no valid place.
constexpr std::uint32_t blank = 0x7FC0B00D;
// Outputs are followed by this many blanks, which must stay.
constexpr std::size_t margin = 64;

template <class T>
bool is_blank(T value) {
  return std::bit_cast<std::uint32_t>(value) == blank;
}

template <class T>
std::string bytes_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

/// A private place for one call's output.
template <class T>
class Output {
 public:
  explicit Output(std::size_t size) : values_(size + margin, std::bit_cast<T>(blank)) {}

  std::span<T> values() { return std::span(values_).first(values_.size() - margin); }
  std::string bytes() const { return bytes_of<T>(values_); }

  void require_written(std::string_view noun) {
    if (!std::all_of(values_.end() - margin, values_.end(), is_blank<T>))
      throw Failure(fmt::format("it writes past the last {}", noun));
    const std::span<T> all = values();
    if (const auto gap = std::ranges::find_if(all, is_blank<T>); gap != all.end())
      throw Failure(fmt::format("{} {} of {} is never written, or is read before it is written",
                                noun, gap - all.begin(), all.size()));
  }

 private:
  std::vector<T, LineAllocator<T>> values_;
};

void require_places(std::span<const Index> places, std::size_t limit, bool distinct) {
  std::vector<bool> seen(limit);
  for (const Index place : places) {
    if (place >= limit)
      throw Failure(fmt::format("it chose individual {}, but the last is {}", place, limit - 1));
    if (distinct && seen[place]) throw Failure(fmt::format("it chose individual {} twice", place));
    seen[place] = true;
  }
}

std::string hash_of(const Population& population) {
  std::string hashes = hash_floats(population.losses());
  for (std::size_t i = 0; i < population.size(); ++i)
    hashes += hash_floats(population[i]) + hash_floats(population.state(i));
  return hashes;
}

template <class Interface>
class OperatorProbe : public Probe<Interface> {
 public:
  using Probe<Interface>::Probe;

  Needs needs(const Facts& facts) const override { return inner_->needs(facts); }
  void start(const Facts& facts, std::span<float> run_state,
             std::span<float> individual_state) const override {
    inner_->start(facts, run_state, individual_state);
  }
  void before(const Generation& generation, std::span<float> state, Random& random) const override {
    if (watch_.rule == Rule::cost) watch_.seconds_per_child.push_back(0);
    observe(generation, [&] { inner_->before(generation, state, random); });
  }
  void after(const Generation& generation, const Offspring& offspring, std::span<float> state,
             Random& random) const override {
    observe(
        generation, [&] { inner_->after(generation, offspring, state, random); }, offspring);
    if (watch_.tracing) watch_.children_hash = hash_of(offspring);
  }

 protected:
  using Probe<Interface>::inner_;
  using Probe<Interface>::watch_;

  /// Makes one of the engine's own calls.
  template <class Call>
  void observe(const Generation& generation, Call call, const Population& children = {}) const {
    if (watch_.rule == Rule::inputs_untouched) {
      const std::string inputs = hash_of(generation.population) + hash_of(children);
      call();
      if (hash_of(generation.population) + hash_of(children) != inputs)
        throw Failure("it changed the population that it was given to read");
    } else if (watch_.rule == Rule::cost) {
      const auto start = std::chrono::steady_clock::now();
      call();
      const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
      watch_.seconds_per_child.back() += taken.count() / generation.children;
    } else {
      call();
    }
  }

  /// Makes further calls on the side. attempt(i) is the main call with key i, and returns its
  /// output.
  void examine(const Generation& generation,
               const std::function<std::string(std::size_t)>& attempt) const {
    // By then adaptive state has moved, and the parents differ in loss and in age.
    constexpr std::uint64_t racing_generation = 3;
    if (watch_.rule == Rule::threads && generation.number == racing_generation &&
        !survives_racing(generation.children, attempt))
      throw Failure(shared_memory_fault);
    if (watch_.rule != Rule::same_key && watch_.rule != Rule::valid_output) return;
    for (std::size_t i = 0; i < generation.children; ++i) {
      const std::string first = attempt(i);
      if (watch_.rule == Rule::same_key && attempt(i) != first)
        throw Failure(
            "the same call gave two results; draw only from the Random that it is given, and keep "
            "nothing between calls");
    }
  }

  /// examine() for a call that fills `count` places, each below `limit`.
  template <class Call>
  void examine_places(const Generation& generation, std::size_t count, std::size_t limit,
                      Call call) const {
    examine(generation, [&](std::size_t key) {
      Output<Index> places(count);
      Random random = generation.random(key);
      call(places.values(), random);
      if (watch_.rule == Rule::valid_output) {
        places.require_written("place");
        require_places(places.values(), limit, Interface::kind == Kind::elitism);
      }
      return places.bytes();
    });
  }

  /// examine() for a call that makes a child.
  template <class Call>
  void examine_children(const Generation& generation, Call call) const {
    examine(generation, [&](std::size_t i) {
      const auto inherited = generation.population.state(generation.parents_of(i).front());
      std::vector<float> state(inherited.begin(), inherited.end());
      Output<float> child(generation.layout.size());
      Random random = generation.random(i);
      call(Parents{generation, i, state}, child.values(), random);
      if (watch_.rule == Rule::valid_output) {
        child.require_written("gene");
        require_finite(child.values());
      }
      return child.bytes() + bytes_of<float>(state);
    });
  }
};

struct SelectionProbe final : OperatorProbe<Selection> {
  using OperatorProbe::OperatorProbe;

  void select(const Generation& generation, std::span<Index> slots, Random& random) const override {
    const auto call = [&](std::span<Index> out, Random& key) {
      inner_->select(generation, out, key);
    };
    examine_places(generation, slots.size(), generation.population.size(), call);
    observe(generation, [&] { call(slots, random); });
  }
};

struct CrossoverProbe final : OperatorProbe<Crossover> {
  using OperatorProbe::OperatorProbe;

  void before(const Generation& generation, std::span<float> state, Random& random) const override {
    OperatorProbe::before(generation, state, random);
    examine_children(generation, [&](const Parents& parents, Genes child, Random& key) {
      inner_->cross(parents, child, key);
    });
  }
  void cross(const Parents& parents, Genes child, Random& random) const override {
    observe(parents.generation, [&] { inner_->cross(parents, child, random); });
  }
};

struct MutationProbe final : OperatorProbe<Mutation> {
  using OperatorProbe::OperatorProbe;

  void before(const Generation& generation, std::span<float> state, Random& random) const override {
    OperatorProbe::before(generation, state, random);
    const Needs needs = this->needs(facts_of(generation));
    if (needs.whole_generation) return;
    if (needs.family > 0) return examine_families(generation, needs);
    examine_children(generation, [&](const Parents& parents, Genes child, Random& key) {
      std::ranges::copy(parents[0], child.begin());
      inner_->mutate(parents, child, key);
    });
  }
  void mutate(const Parents& parents, Genes child, Random& random) const override {
    observe(parents.generation, [&] { inner_->mutate(parents, child, random); });
  }
  void mutate_all(const Generation& generation, std::span<const Genes> children,
                  Random& random) const override {
    observe(generation, [&] { inner_->mutate_all(generation, children, random); });
    if (watch_.rule == Rule::valid_output) std::ranges::for_each(children, require_finite);
  }
  void perturb(const Generation& generation, const Family& family, Random& random) const override {
    if (generation.number == 0) return inner_->perturb(generation, family, random);
    observe(generation, [&] { inner_->perturb(generation, family, random); });
  }

 private:
  static Facts facts_of(const Generation& generation) {
    return facts_for_operators(
        generation.evaluator.facts(),
        {.population = generation.population.size(), .batch = generation.evaluator.batch_size()});
  }

  /// The output of a call is the noise of each member.
  void examine_families(const Generation& generation, const Needs& needs) const {
    examine(generation, [&](std::size_t child) {
      LowRankChildren children;
      children.resize(generation.layout, generation.children, needs.family, needs.rank);
      const Family family = children.family(child / needs.family);
      const std::size_t layers = generation.layout.layers.size();
      std::ranges::fill(family.all_neurons(0, family.size()), std::bit_cast<float>(blank));
      for (std::size_t i = 0; i < layers * needs.rank; ++i)
        std::ranges::fill(family.inputs(i % layers, i / layers), std::bit_cast<float>(blank));
      Random random = generation.random(family.index());
      inner_->perturb(generation, family, random);
      Floats noise(generation.layout.size());
      children.add_noise(child, noise);
      if (watch_.rule == Rule::valid_output) {
        if (const auto gap = std::ranges::find_if(noise, is_blank<float>); gap != noise.end())
          throw Failure(fmt::format("a factor of gene {} is never written", gap - noise.begin()));
        require_finite(noise);
      }
      return bytes_of<float>(noise);
    });
  }
};

struct ElitismProbe final : OperatorProbe<Elitism> {
  using OperatorProbe::OperatorProbe;

  void survive(const Generation& generation, const Offspring& offspring, std::span<Index> next,
               Random& random) const override {
    const auto call = [&](std::span<Index> out, Random& key) {
      inner_->survive(generation, offspring, out, key);
    };
    examine_places(generation, next.size(), generation.population.size() + offspring.size(), call);
    observe(
        generation, [&] { call(next, random); }, offspring);
  }
};

}  // namespace

std::unique_ptr<Component> probe_operator(Kind kind, std::unique_ptr<Component> inner,
                                          Watch& watch) {
  switch (kind) {
    case Kind::selection: return std::make_unique<SelectionProbe>(std::move(inner), watch);
    case Kind::crossover: return std::make_unique<CrossoverProbe>(std::move(inner), watch);
    case Kind::mutation: return std::make_unique<MutationProbe>(std::move(inner), watch);
    default: return std::make_unique<ElitismProbe>(std::move(inner), watch);
  }
}

}  // namespace brood
