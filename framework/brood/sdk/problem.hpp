#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "brood/core/dataset.hpp"
#include "brood/core/random.hpp"
#include "brood/sdk/component.hpp"

namespace brood {

/// One network, as a fitness function sees it.
class Network {
 public:
  virtual ~Network() = default;
  /// The outputs for one input, valid until the next call.
  virtual std::span<const float> forward(std::span<const float> input) = 0;
  /// For a differentiable problem: hands back the derivative of the loss by each output of the last
  /// forward(). It costs nothing when no gradient is wanted.
  virtual void backward(std::span<const float> output_gradient) = 0;
};

/// The loss of one episode of a network, or of one call on a plain vector. Individuals that are
/// compared get the same random numbers. The last argument receives each of Facts::metrics.
template <class Subject>
using Fitness = std::function<double(Subject, Random&, std::span<double>)>;
/// Writes the derivative of a plain vector's loss by each gene.
using VectorGradient = std::function<void(ConstGenes, Random&, Genes)>;

/// A problem made ready for one seed and one network. Only the engine sees inside.
class Task;
std::shared_ptr<Task> make_task(Dataset dataset, const NetworkSettings& network,
                                std::uint64_t seed);
std::shared_ptr<Task> make_network_task(Fitness<Network&> fitness, const Facts& facts,
                                        const NetworkSettings& network, std::uint64_t seed);
std::shared_ptr<Task> make_vector_task(Fitness<ConstGenes> fitness, VectorGradient gradient,
                                       const Facts& facts, std::uint64_t seed);
Facts facts_of(const Dataset& dataset);

/// A wrapped problem. One object serves many runs at once. The struct has one of:
/// - `Dataset dataset(std::uint64_t seed) const`, for examples;
/// - `double loss(Network&, Random&) const` and `facts()`, for any other fitness of a network;
/// - `double loss(ConstGenes) const` and `Bounds bounds() const`, for a plain vector, which may
///   also have `facts()` and `void gradient(ConstGenes, Genes) const`;
/// - `open` and `facts()` as below, for the library's own simulators.
///
/// With `adopt_encoding(const std::string&)`, it is handed a saved model's encoding before
/// `prepare`. `loss` and `gradient` may take a `Random&` after their first argument, and `loss` a
/// `std::span<double>` as its last, for the metrics.
class Problem : public Component {
 public:
  static constexpr Kind kind = Kind::problem;

  virtual Facts facts() const = 0;
  /// Optional: sets the default network.
  virtual void network(NetworkSettings& settings) const = 0;
  /// Optional: a few lines for people on what was understood, printed before training.
  virtual std::string describe() const = 0;
  /// Optional: the trained network's answers for people, printed after training.
  virtual std::string show(Network& network) const = 0;
  virtual std::shared_ptr<Task> open(const NetworkSettings& settings, std::uint64_t seed) const = 0;
};

namespace detail {

template <class T>
constexpr bool is_problem = requires {
  &T::dataset;
}
|| requires { &T::loss; }
|| requires { &T::open; };

template <class T>
constexpr bool is_vector_problem = requires(const T& problem) {
  { problem.bounds() } -> std::same_as<Bounds>;
};

template <class T>
struct WrappedProblem final : Wrapped<Problem, T> {
  void adapt(const Facts& facts) override {
    Wrapped<Problem, T>::adapt(facts);
    if constexpr (requires { &T::adopt_encoding; })
      if (!facts.saved_encoding.empty()) this->self.adopt_encoding(facts.saved_encoding);
  }
  Facts facts() const override {
    Facts facts;
    if constexpr (requires { &T::facts; })
      facts = this->self.facts();
    else if constexpr (!is_vector_problem<T>)
      facts = facts_of(this->self.dataset(0));
    if constexpr (is_vector_problem<T>) {
      facts.bounds = this->self.bounds();
      facts.differentiable = requires { &T::gradient; };
      facts.why_no_gradient = "the problem has no gradient() method";
    }
    if constexpr (requires { &T::loss; }) facts.has_validation = facts.noisy;
    return facts;
  }
  void network([[maybe_unused]] NetworkSettings& settings) const override {
    if constexpr (requires { &T::network; }) this->self.network(settings);
  }
  std::string describe() const override {
    if constexpr (requires { &T::describe; }) return this->self.describe();
    return {};
  }
  std::string show([[maybe_unused]] Network& trained) const override {
    if constexpr (requires { &T::show; }) return this->self.show(trained);
    return {};
  }
  std::shared_ptr<Task> open([[maybe_unused]] const NetworkSettings& settings,
                             std::uint64_t seed) const override {
    if constexpr (requires { &T::dataset; })
      return make_task(this->self.dataset(seed), settings, seed);
    else if constexpr (is_vector_problem<T>)
      return make_vector_task(fitness<ConstGenes>(), gradient(), facts(), seed);
    else if constexpr (requires { &T::loss; })
      return make_network_task(fitness<Network&>(), facts(), settings, seed);
    else
      return this->self.open(settings, seed);
  }

 private:
  template <class Subject>
  Fitness<Subject> fitness() const {
    return [&own = this->self](Subject subject, [[maybe_unused]] Random& random,
                               [[maybe_unused]] std::span<double> metrics) -> double {
      if constexpr (requires { own.loss(subject, random, metrics); })
        return own.loss(subject, random, metrics);
      else if constexpr (requires { own.loss(subject, metrics); })
        return own.loss(subject, metrics);
      else if constexpr (requires { own.loss(subject); })
        return own.loss(subject);
      else
        return own.loss(subject, random);
    };
  }

  VectorGradient gradient() const {
    if constexpr (requires { &T::gradient; })
      return [&own = this->self](ConstGenes genes, [[maybe_unused]] Random& random, Genes out) {
        if constexpr (requires { own.gradient(genes, out); })
          own.gradient(genes, out);
        else
          own.gradient(genes, random, out);
      };
    return {};
  }
};

}  // namespace detail
}  // namespace brood
