#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "brood/core/value.hpp"

namespace brood {

enum class Kind { selection, crossover, mutation, elitism, trainer, problem, network };
/// In the order of Kind.
const std::vector<std::string>& kind_names();
inline const std::string& name_of(Kind kind) { return kind_names()[static_cast<int>(kind)]; }

/// The allowed values, both ends included. `log` asks samplers for a logarithmic scale.
struct Range {
  double min = 0;
  double max = 0;
  bool log = false;
};

/// One declared parameter, bound to the member that holds it.
struct Parameter {
  enum class Type { real, integer, flag, text, choice, file, numbers, texts, component };
  using Member = std::variant<float*, double*, int*, std::size_t*, bool*, std::string*,
                              std::vector<std::size_t>*, std::vector<double>*,
                              std::vector<std::string>*, Spec*>;

  std::string name;
  Type type;
  Member member;
  std::string help;
  Range range{};                       ///< For real, integer and numbers.
  std::vector<std::string> choices{};  ///< For choice.
  Kind kind = Kind::trainer;           ///< For component.
  std::string zero_word{};             ///< A word, such as "all", that stands for a member of 0.
  /// For a parameter that a later release added: the value at which the results are those from
  /// before. At this value it is left out of trial ids, so that stored trials are still reused.
  std::optional<Value> neutral{};

  Value get() const;
  /// Converts, checks and stores. Throws InputError.
  void set(const Value& value) const;
  bool is_neutral(const Value& value) const;
};

const std::string& name_of(Parameter::Type type);

/// What a component's `declare` fills. A member's value when it is added is its default.
class Parameters {
 public:
  /// A number or a list of numbers: float, double, int, std::size_t, or a vector of double or
  /// size_t.
  Parameter& add(std::string name, Parameter::Member member, Range range, std::string help);
  template <class Number>
  Parameter& add(std::string name, Number& member, Range range, std::string help) {
    return add(std::move(name), Parameter::Member(&member), range, std::move(help));
  }
  Parameter& add(std::string name, bool& member, std::string help);
  Parameter& add(std::string name, std::string& member, std::string help);
  Parameter& add(std::string name, std::vector<std::string>& member, std::string help);
  Parameter& add_choice(std::string name, std::string& member, std::vector<std::string> choices,
                        std::string help);
  /// A path, or empty. The file's content, not its path, is part of a trial's identity.
  Parameter& add_file(std::string name, std::string& member, std::string help);
  /// Another component, such as a trainer's mutation.
  Parameter& add_component(std::string name, Spec& member, Kind kind, std::string help);

  /// A parameter that is no more. Giving it is an error, which ends with `advice`.
  void moved(std::string name, std::string advice) {
    moved_.push_back({std::move(name), std::move(advice)});
  }
  /// Throws InputError if `name` has moved. `owner` starts the message.
  void refuse_moved(std::string_view name, const std::string& owner) const;

  const std::vector<Parameter>& all() const { return all_; }
  const Parameter* find(std::string_view name) const;

  /// Stores each of the spec's settings. `owner` ("mutation gaussian") starts the error messages.
  void apply(const Spec& spec, const std::string& owner) const;
  /// Every parameter with its present value.
  Spec current(std::string name) const;

 private:
  Parameter& append(Parameter parameter);

  std::vector<Parameter> all_;
  std::vector<std::pair<std::string, std::string>> moved_;
};

}  // namespace brood
