#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "brood/core/error.hpp"
#include "brood/core/json.hpp"

namespace brood::sweep {

/// A value of a TOML file, with the line that it stands on.
struct Toml {
  enum class Form { scalar, list, table };

  Form form = Form::scalar;
  std::string key{};  ///< The items of a list have the list's key.
  std::size_t line = 0;
  Json scalar{};
  std::vector<Toml> parts{};  ///< In the file's order.

  const Toml* find(std::string_view name) const;
  /// Throws a LineError for the first key that is not among `known`.
  void allow_only(const std::vector<std::string>& known, std::string_view what) const;
  /// These throw a LineError if the value is anything else.
  std::string text() const;
  bool flag() const;
  double number() const;
  std::size_t whole(std::size_t least, std::size_t most) const;
  /// The items of a list, or else this value alone.
  std::vector<Toml> items() const { return form == Form::list ? parts : std::vector{*this}; }
};

/// A fault in an experiment file. Whoever knows the file's name puts it in front.
class LineError : public InputError {
 public:
  LineError(std::size_t line, const std::string& message)
      : InputError(std::to_string(line) + ": " + message) {}
};

/// Throws LineError.
Toml parse_toml(std::string_view text);

}  // namespace brood::sweep
