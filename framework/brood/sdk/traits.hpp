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
};

/// An ordinary member that happens to have one of these names is not a trait.
template <class T>
constexpr Traits traits_of() {
  Traits traits;
  if constexpr (requires { typename std::integral_constant<int, T::revision>; })
    traits.revision = T::revision;
  if constexpr (requires { typename std::integral_constant<TrainerFamily, T::family>; })
    traits.family = T::family;
  if constexpr (requires { typename std::bool_constant<T::reads_data_option>; })
    traits.reads_data_option = T::reads_data_option;
  return traits;
}

}  // namespace brood
