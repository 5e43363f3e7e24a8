#pragma once

#include <string>

#include "brood/core/parameters.hpp"
#include "brood/sdk/facts.hpp"
#include "brood/sdk/traits.hpp"

namespace brood {

/// What operators, trainers and problems have in common. Users do not derive from it: they write a
/// plain struct with the methods that they need, and Registry::add wraps it.
class Component {
 public:
  virtual ~Component() = default;

  /// First: sets the defaults that follow the run's general properties.
  virtual void adapt(const Facts& facts) = 0;
  /// Second: declares the parameters, which then receive the user's values.
  virtual void declare(Parameters& parameters) = 0;
  /// Third: checks the values together, throwing InputError or Unsuited, and derives or loads what
  /// depends on them. After this the parameters never change.
  virtual void prepare(const Facts& facts) = 0;
  /// For a problem whose revision depends on what prepare() read, in place of Traits::revision.
  virtual int revision() const { return 1; }

  std::string title;  ///< "mutation gaussian", for messages.
};

namespace detail {

// A hook that is present but has the wrong signature must not be skipped in silence, so wrappers
// test for the name alone and let the call fail to compile.
template <class Interface, class T>
class Wrapped : public Interface {
 public:
  void adapt([[maybe_unused]] const Facts& facts) override {
    if constexpr (requires { &T::adapt; }) self.adapt(facts);
  }
  void declare([[maybe_unused]] Parameters& parameters) override {
    if constexpr (requires { &T::declare; }) self.declare(parameters);
  }
  void prepare([[maybe_unused]] const Facts& facts) override {
    if constexpr (requires { &T::prepare; }) self.prepare(facts);
  }
  int revision() const override {
    if constexpr (requires { int{self.revision()}; }) return self.revision();
    return 1;
  }

 protected:
  T self{};
};

}  // namespace detail
}  // namespace brood
