#pragma once

#include <cstddef>
#include <span>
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
  std::span<const Toml> items() const {
    return form == Form::list ? std::span(parts) : std::span(this, 1);
  }
};

/// A fault in an experiment file. Whoever knows the file's name puts it in front.
class LineError : public InputError {
 public:
  LineError(std::size_t line, const std::string& message)
      : InputError(std::to_string(line) + ": " + message) {}
};

/// Lists are expanded by copying the settings beside them, so a short file could fill the memory.
/// This counts the copies of Toml or Space trees, before they are made.
class ExpansionLimit {
 public:
  static constexpr std::size_t most_settings = 4'000'000;

  /// Throws LineError once the total passes the limit.
  template <class Tree>
  void count(const Tree& tree, std::size_t copies = 1) {
    settings_ += nodes(tree) * copies;
    if (settings_ > most_settings)
      throw LineError(tree.line, "with its lists written out, the experiment has more than " +
                                     std::to_string(most_settings) + " settings; split it");
  }

 private:
  template <class Tree>
  static std::size_t nodes(const Tree& tree) {
    std::size_t total = 1;
    for (const Tree& part : tree.parts) total += nodes(part);
    return total;
  }

  std::size_t settings_ = 0;
};

/// Throws LineError, at once for text that nests too deep or has too many keys or values.
Toml parse_toml(std::string_view text);

}  // namespace brood::sweep
