#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "brood/sdk/architecture.hpp"
#include "brood/sdk/operator.hpp"
#include "brood/sdk/optimizer.hpp"
#include "brood/sdk/problem.hpp"
#include "brood/sdk/trainer.hpp"
#include "brood/sdk/traits.hpp"

namespace brood {

/// The plugin file that a component came from. Both are empty if it came from none.
struct Origin {
  std::string path;
  std::string hash;
};

/// Every component that a run may name.
class Registry {
 public:
  struct Entry {
    Kind kind;
    std::string name;
    std::string summary;
    std::function<std::unique_ptr<Component>()> create;
    Origin origin;
    Traits traits;
    /// The struct's main method ("mutate", "loss"), which decides how the engine drives it.
    std::string method;
    bool user_code = true;  ///< False for a built-in alone.
    /// An address in the program or library that holds its code; null for the program. User code
    /// that has no origin is identified by a hash of that file.
    const void* code = nullptr;
  };

  /// Adds the struct T. Its kind follows from its main method: select, cross, mutate or perturb,
  /// survive, step or tell (a trainer), dataset, loss or open (a problem), or layout (a network).
  /// Throws InputError if the name is taken.
  template <class T>
  void add(std::string name, std::string summary) {
    if constexpr (requires { &T::select; })
      add_wrapped<T, detail::WrappedSelection<T>>("select", std::move(name), std::move(summary));
    else if constexpr (requires { &T::cross; })
      add_wrapped<T, detail::WrappedCrossover<T>>("cross", std::move(name), std::move(summary));
    else if constexpr (requires { &T::mutate; })
      add_wrapped<T, detail::WrappedMutation<T>>("mutate", std::move(name), std::move(summary));
    else if constexpr (requires { &T::perturb; })
      add_wrapped<T, detail::WrappedLowRankMutation<T>>("perturb", std::move(name),
                                                        std::move(summary));
    else if constexpr (requires { &T::survive; })
      add_wrapped<T, detail::WrappedElitism<T>>("survive", std::move(name), std::move(summary));
    else if constexpr (requires { &T::step; })
      add_wrapped<T, detail::WrappedTrainer<T>>("step", std::move(name), std::move(summary));
    else if constexpr (requires { &T::tell; })
      add_wrapped<T, detail::WrappedOptimizer<T>>("tell", std::move(name), std::move(summary));
    else if constexpr (detail::is_problem<T>)
      add_wrapped<T, detail::WrappedProblem<T>>(problem_method<T>(), std::move(name),
                                                std::move(summary));
    else if constexpr (requires { &T::layout; })
      add_wrapped<T, detail::WrappedArchitecture<T>>("layout", std::move(name), std::move(summary));
    else
      static_assert(detail::is_problem<T>,
                    "the struct needs one public method, neither overloaded nor a template, called "
                    "select, cross, mutate, perturb, survive, step, tell, dataset, loss or layout");
  }
  void add(Entry entry);

  const std::vector<Entry>& entries() const { return entries_; }
  /// Throws an InputError that names the nearest known name.
  const Entry& find(Kind kind, std::string_view name) const;
  /// The problem that `--data FILE` stands for.
  const Entry& data_problem() const;

  /// A component ready for use. `resolved`, if given, receives its spec with every default filled
  /// in, those of the components that it names too. Throws InputError.
  template <class Interface>
  std::unique_ptr<Interface> make(const Spec& spec, const Facts& facts,
                                  Spec* resolved = nullptr) const {
    return std::unique_ptr<Interface>(
        static_cast<Interface*>(make(Interface::kind, spec, facts, resolved).release()));
  }
  std::unique_ptr<Component> make(Kind kind, const Spec& spec, const Facts& facts,
                                  Spec* resolved = nullptr) const;

 private:
  template <class T>
  static const char* problem_method() {
    if constexpr (requires { &T::dataset; }) return "dataset";
    if constexpr (requires { &T::loss; }) return "loss";
    return "open";
  }

  template <class T, class Wrapper>
  // NOLINTNEXTLINE(performance-unnecessary-value-param): both are moved
  void add_wrapped(const char* method, std::string name, std::string summary) {
    const auto create = +[]() -> std::unique_ptr<Component> { return std::make_unique<Wrapper>(); };
    add({.kind = Wrapper::kind,
         .name = std::move(name),
         .summary = std::move(summary),
         .create = create,
         .origin = {},
         .traits = traits_of<T>(),
         .method = method,
         .code = reinterpret_cast<const void*>(create)});
  }

  std::vector<Entry> entries_;
};

/// Adds every built-in component. The build generates it from the sources that use BROOD_PLUGIN.
void add_builtins(Registry& registry);

inline Registry builtin_registry() {
  Registry registry;
  add_builtins(registry);
  return registry;
}

/// `facts` as the operators of a trainer with this profile see them.
Facts facts_for_operators(Facts facts, const TrainerProfile& profile);

}  // namespace brood
