#pragma once

#include <string>
#include <type_traits>
#include <vector>

namespace brood {

/// How reports group trainers.
enum class TrainerFamily { genetic, strategy, gradient, other };

inline const std::string& name_of(TrainerFamily family) {
  static const std::vector<std::string> names{"genetic", "strategy", "gradient", "other"};
  return names[static_cast<int>(family)];
}

/// What a component's struct may state about itself, each as a `static constexpr` member.
struct Traits {
  /// Raised when the component's results change, so that its stored trials run again.
  int revision = 1;
  TrainerFamily family = TrainerFamily::other;
  /// The problem that `--data FILE` stands for. Its parameters are options of `brood train`.
  bool reads_data_option = false;
  /// A user's component may take this built-in's name, and then stands in its place. Every new
  /// built-in says so, since someone's plugin may have had that name first.
  bool yields_name = false;
};

/// The address of a static constant that converts to Trait. An ordinary member or a method that
/// happens to have a trait's name is no trait.
template <class Address, class Trait>
concept TraitAddress =
    std::is_pointer_v<Address> && std::is_const_v<std::remove_pointer_t<Address>> &&
    std::is_convertible_v<std::remove_pointer_t<Address>, Trait>;

template <class T>
Traits traits_of() {
  Traits traits;
  if constexpr (requires { requires TraitAddress<decltype(&T::revision), int>; })
    traits.revision = T::revision;
  if constexpr (requires { requires TraitAddress<decltype(&T::family), TrainerFamily>; })
    traits.family = T::family;
  if constexpr (requires { requires TraitAddress<decltype(&T::reads_data_option), bool>; })
    traits.reads_data_option = T::reads_data_option;
  if constexpr (requires { typename std::bool_constant<T::yields_name>; })
    traits.yields_name = T::yields_name;
  return traits;
}

}  // namespace brood
